package dataset

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const footRows = 5 // how many rows a total and its like may take at the foot of a table

var summaryWords = []string{"total", "totals", "subtotal", "sub-total", "sum", "mean", "average", "avg"}

// IsSummaryLabel reports whether a cell reads like the label of a total or a mean.
func IsSummaryLabel(cell string) bool {
	last := strings.TrimSuffix(cell[strings.LastIndexByte(cell, ' ')+1:], ":")
	return cell >= "A" && slices.ContainsFunc(summaryWords, func(word string) bool { return strings.EqualFold(last, word) })
}

// summaries finds the rows that a spreadsheet adds to its examples: totals, subtotals and means.
// Such a label may also be a name or a category, so the row's numbers must bear it out.
type summaries struct {
	profiles []*profile
	lines    []int   // of those that were found
	anyWhole bool    // one of them has no missing cell
	earlier  []tally // of each column, above the present group of examples
	inGroup  int     // examples since the last summary
	example  sighting

	sums      int // the line of the last example that adds up those above it
	sinceSums int
}

type tally struct{ sum, count float64 }

func (p *profile) tally() tally { return tally{p.before + p.last, float64(p.numbers)} }

// takes reports whether a row is a summary. If not, the profiles see it.
func (s *summaries) takes(line int, cells []string) bool {
	at := slices.IndexFunc(cells, IsSummaryLabel)
	if at >= 0 && cells[at] != s.example.cell && s.sumsUp(cells) {
		s.lines = append(s.lines, line)
		s.anyWhole = s.anyWhole || s.isWhole(cells)
		s.inGroup = 0
		return true
	}
	if at >= 0 {
		s.example.keepFirst(line, cells[at])
	}
	for i, p := range s.profiles {
		if p == nil {
			continue
		}
		if s.inGroup == 0 {
			s.earlier[i] = p.tally()
		}
		p.see(line, cells[i])
	}
	s.inGroup++
	s.watchForSums(line, cells)
	return false
}

func (s *summaries) isWhole(cells []string) bool {
	for i, p := range s.profiles {
		if p != nil && !p.empty() && p.lacks(cells[i]) {
			return false
		}
	}
	return true
}

// sumsUp reports whether a row has the sums of half its numeric columns, or the means of all, over the table or the last group.
func (s *summaries) sumsUp(cells []string) bool {
	var numbers, sums, means int
	hasFraction := false // whole numbers can meet their means by chance
	for i, p := range s.profiles {
		if p == nil || p.words > 0 {
			continue
		}
		var readings []float64
		for _, mark := range []style{point, comma} {
			if x, numeric := parseCell(cells[i], mark); numeric {
				readings = append(readings, x)
				hasFraction = hasFraction || x != math.Trunc(x)
			}
		}
		if readings == nil {
			continue
		}
		numbers++
		all := p.tally()
		group := tally{all.sum - s.earlier[i].sum, all.count - s.earlier[i].count}
		if slices.ContainsFunc(readings, all.hasSum) || slices.ContainsFunc(readings, group.hasSum) {
			sums++
		}
		if slices.ContainsFunc(readings, all.hasMean) || slices.ContainsFunc(readings, group.hasMean) {
			means++
		}
	}
	isSum := 2*sums >= numbers
	if s.inGroup == 1 { // two examples may well share a number
		isSum = sums == numbers
	}
	return numbers > 0 && (isSum || hasFraction && means == numbers)
}

func (t tally) hasSum(x float64) bool { return t.count >= 1 && math.Abs(x-t.sum) < 1e-3*math.Abs(x) }

// hasMean compares at the digits that x has.
func (t tally) hasMean(x float64) bool {
	_, digits, _ := strings.Cut(strconv.FormatFloat(x, 'f', -1, 64), ".")
	return t.count >= 2 && math.Abs(x-t.sum/t.count) <= 1e-9*math.Abs(x)+0.51*math.Pow10(-len(digits))
}

// watchForSums takes an example that the profiles have just seen. Where every row doubles the last, each adds up those above it.
func (s *summaries) watchForSums(line int, cells []string) {
	s.sinceSums++
	if !endsInSums(s.profiles) {
		return
	}
	isDoubling := s.sinceSums == 1
	s.sums, s.sinceSums = line, 0
	if isDoubling || !s.isWhole(cells) {
		s.sums = 0
	}
}

// endsInSums reports whether the last row adds up the others in at least two numeric columns, and at least half of them.
func endsInSums(profiles []*profile) bool {
	var sums, others int
	for _, p := range profiles {
		switch {
		case p == nil || p.words > 0 || p.numbers < 4:
		case math.Abs(p.last-p.before) < 1e-3*math.Abs(p.last):
			sums++
		default:
			others++
		}
	}
	return sums >= max(2, others)
}

// check refuses a table whose foot has a row of sums with no label.
func (s *summaries) check(path string) error {
	if s.sums > 0 && s.sinceSums < footRows {
		return fmt.Errorf("%s:%d: the row adds up those above it; delete it if it is a total, and else move it to the top", path, s.sums)
	}
	return nil
}

func (s *summaries) warnings() (warnings []string) {
	if len(s.lines) == 1 {
		warnings = append(warnings, fmt.Sprintf("line %d of the data sums up the rows above it, and is left out", s.lines[0]))
	} else if len(s.lines) > 1 {
		warnings = append(warnings,
			fmt.Sprintf("%d lines of the data, from line %d on, sum up the rows above them, and are left out", len(s.lines), s.lines[0]))
	}
	if s.example.line > 0 {
		warnings = append(warnings,
			fmt.Sprintf("line %d of the data has %.60q, but sums up no rows, and is an example", s.example.line, s.example.cell))
	}
	return warnings
}
