package table

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/value"
)

// fewFootnotes is how many are left as they are. Past it, those that differ only in their numbers become one.
const fewFootnotes = 6

var (
	number     = `-?\d+(?:,\d{3})*(?:\.\d+)?(?:e-?\d+)?`
	numberList = regexp.MustCompile(`-?\b` + number + `(?:, ` + number + `)*\b`)
	oneNumber  = regexp.MustCompile(number)
	// A plural is dropped, so that "1 run" and "2 runs" are alike.
	plural = regexp.MustCompile(`(# \w+?)s\b`)
)

func shapeOf(remark string) string {
	return plural.ReplaceAllString(numberList.ReplaceAllString(remark, "#"), "$1")
}

// merge words like remarks as one, with the range of each number that differs.
func merge(like []string) string {
	if len(like) == 1 {
		return like[0]
	}
	slot := 0
	return numberList.ReplaceAllStringFunc(slices.MaxFunc(like, func(a, b string) int { return len(a) - len(b) }), func(own string) string {
		var numbers []string
		same := true
		for _, remark := range like {
			theirs := append(numberList.FindAllString(remark, -1), make([]string, slot+1)...)[slot]
			numbers = append(numbers, oneNumber.FindAllString(theirs, -1)...)
			same = same && theirs == own
		}
		slot++
		if same || numbers == nil {
			return own
		}
		bySize := func(a, b string) int {
			x, _ := strconv.ParseFloat(strings.ReplaceAll(a, ",", ""), 64)
			y, _ := strconv.ParseFloat(strings.ReplaceAll(b, ",", ""), 64)
			return value.Compare(x, y)
		}
		return slices.MinFunc(numbers, bySize) + " to " + slices.MaxFunc(numbers, bySize)
	}) + " (by row; CSV has each)"
}

// numberRemarks replaces each list of remarks with their marks, and returns the footnotes.
func numberRemarks(values []any) (footnotes []string) {
	var distinct []string
	marks := map[string]int{}
	for _, v := range values {
		remarks, _ := v.([]string)
		for _, remark := range remarks {
			if marks[remark] == 0 {
				marks[remark] = 1
				distinct = append(distinct, remark)
			}
		}
	}
	var groups [][]string
	byShape := map[string]int{}
	for _, remark := range distinct {
		shape := remark
		if len(distinct) > fewFootnotes {
			shape = shapeOf(remark)
		}
		if byShape[shape] == 0 {
			byShape[shape] = len(groups) + 1
			groups = append(groups, nil)
		}
		marks[remark] = byShape[shape]
		groups[byShape[shape]-1] = append(groups[byShape[shape]-1], remark)
	}
	for i, like := range groups {
		footnotes = append(footnotes, fmt.Sprintf("[%d] %s", i+1, merge(like)))
	}
	for r, v := range values {
		var own []int
		remarks, _ := v.([]string)
		for _, remark := range remarks {
			own = append(own, marks[remark])
		}
		values[r] = ""
		if own != nil {
			slices.Sort(own)
			values[r] = strings.ReplaceAll(fmt.Sprint(slices.Compact(own)), " ", ", ")
		}
	}
	return footnotes
}
