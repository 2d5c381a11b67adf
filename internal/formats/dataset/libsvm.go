package dataset

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const libsvmTarget = "label"

// libsvmStart matches comments and rows without features, and then a label with its first feature.
var libsvmStart = regexp.MustCompile(`^(\s*(#.*|[-+.\deE]+[ \t]*)?[\r\n])*[ \t]*[-+.,\deE]+[ \t]+(qid:\d+[ \t]+)?\d+:[-+.\deE]+(\s|$)`)

var (
	libsvmPair = regexp.MustCompile(`\d+:[-+.\deE]+`)
	clockTime  = regexp.MustCompile(`^\d\d?:[0-5]\d$`)
)

func isLIBSVM(head []byte) bool {
	return libsvmStart.Match(head) &&
		slices.ContainsFunc(libsvmPair.FindAll(head, 1000), func(pair []byte) bool { return !clockTime.Match(pair) })
}

// libsvmLayout reads the file once, to learn which features it has. They are named f1, f2 and so on.
func libsvmLayout(l layout) (layout, error) {
	first, last := 1, 0
	l.separator = ' '
	l.split = func(line string) ([]string, error) {
		_, err := eachFeature(line, func(index int, _ string) {
			first = min(first, index)
			last = max(last, index)
		})
		return nil, err
	}
	err := WithText(l.path, func(text io.Reader) error {
		_, _, err := l.records(text)()
		return err
	})
	if !errors.Is(err, io.EOF) {
		return l, fmt.Errorf("cannot read %s as LIBSVM: %w; if it is a table, set separator", l.path, err)
	}
	l.names = []string{libsvmTarget}
	for index := first; index <= last; index++ {
		l.names = append(l.names, "f"+strconv.Itoa(index))
	}
	zeros := slices.Repeat([]string{"0"}, len(l.names))
	cells := make([]string, len(l.names))
	l.split = func(line string) ([]string, error) {
		copy(cells, zeros)
		label, err := eachFeature(line, func(index int, cell string) {
			if index >= first && index <= last { // the file may have changed
				cells[index-first+1] = cell
			}
		})
		if label == "" {
			return nil, err
		}
		cells[0] = label
		return cells, err
	}
	l.defaultTarget, l.declared = libsvmTarget, true
	return l, nil
}

// eachFeature visits the pairs of one line, and returns its label, if it is a row.
func eachFeature(line string, visit func(index int, cell string)) (label string, err error) {
	line, _, _ = strings.Cut(line, "#")
	previous := -1
	for field := range strings.FieldsSeq(line) {
		name, cell, _ := strings.Cut(field, ":")
		if label == "" {
			label = field
			if _, ok := parsePlain(label, point); !ok {
				return "", fmt.Errorf("the label %.40q is not one number", label)
			}
			continue
		} else if name == "qid" {
			continue
		}
		index, err := strconv.Atoi(name)
		_, isFinite := parsePlain(cell, point)
		switch {
		case err != nil || index < 0 || cell == "" || !isFinite && !isMissing(cell):
			return "", fmt.Errorf("%.40q is not INDEX:NUMBER", field)
		case index <= previous:
			return "", fmt.Errorf("feature %d follows feature %d, but they must ascend", index, previous)
		case index > MaxFeatures:
			return "", fmt.Errorf("it has feature %d, but the limit is 8,192 features", index)
		}
		previous = index
		visit(index, cell)
	}
	return label, nil
}
