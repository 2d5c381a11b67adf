package dataset

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

const (
	footRows   = 5 // how many rows a total and its like may take at the foot of a table
	mostLabels = 1000
)

var (
	plainTotal = regexp.MustCompile(`(?i)^((grand )?totals?|sum):?$`)
	totalWords = []string{"total", "totals", "subtotal", "sub-total", "sum"}
	meanWords  = []string{"mean", "average", "avg"}
)

// A label is a cell such as "north Total" or "Average", which may also be a category like any other.
type label struct {
	sighting        // its first
	row, column     int
	numbers         []float64 // of that row, by column; NaN where it has none
	uses, subtotals int
}

// summaries looks for the rows that a spreadsheet adds to its examples: totals, subtotals and means.
type summaries struct {
	labels         []*label
	byText         map[string]*label
	largest, since []float64 // by column, of the rows with no label: the largest size, and the sum since the last label
	rows, plain    int       // all, and those since the last label
	lastLine       int
}

func newSummaries(columns int) *summaries {
	return &summaries{byText: map[string]*label{}, largest: make([]float64, columns), since: make([]float64, columns)}
}

func endsInOneOf(cell string, words []string) bool {
	last := strings.TrimSuffix(cell[strings.LastIndexByte(cell, ' ')+1:], ":")
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(last, word) })
}

// see takes a row that the profiles have just seen.
func (s *summaries) see(line int, cells []string, profiles []*profile) {
	s.rows, s.lastLine = s.rows+1, line
	at := slices.IndexFunc(cells, func(cell string) bool {
		return cell >= "A" && (endsInOneOf(cell, totalWords) || endsInOneOf(cell, meanWords))
	})
	if at < 0 {
		s.plain++
		for i, p := range profiles {
			if p != nil && p.lastLine == line {
				s.largest[i], s.since[i] = max(s.largest[i], math.Abs(p.last)), s.since[i]+p.last
			}
		}
		return
	}
	numbers := slices.Repeat([]float64{math.NaN()}, len(cells))
	for i, p := range profiles {
		if p != nil && p.lastLine == line {
			numbers[i] = p.last
		}
	}
	l := s.byText[cells[at]]
	if l == nil {
		l = &label{sighting: sighting{line, strings.Clone(cells[at])}, row: s.rows, column: at, numbers: numbers}
		if len(s.labels) < mostLabels {
			s.labels, s.byText[l.cell] = append(s.labels, l), l
		}
	}
	if l.uses++; s.plain > 1 && mostly(numbers, func(i int, x float64) bool { return math.Abs(x-s.since[i]) < 0.01*math.Abs(x) }) {
		l.subtotals++
	}
	s.plain = 0
	clear(s.since)
}

// mostly reports whether a row has numbers, and at least half of them pass a test.
func mostly(numbers []float64, holds func(column int, x float64) bool) bool {
	var filled, held int
	for i, x := range numbers {
		if !math.IsNaN(x) {
			if filled++; holds(i, x) {
				held++
			}
		}
	}
	return held > 0 && 2*held >= filled
}

// check refuses a file with such a row. A label counts only if its numbers or its place bear it out.
func (s *summaries) check(path string, profiles []*profile) error {
	isMean := func(i int, x float64) bool {
		p := profiles[i]
		return math.Abs(x-(p.before+p.last)/float64(p.numbers)) <= 0.01*s.largest[i]
	}
	isHuge := func(i int, x float64) bool { return s.largest[i] > 0 && math.Abs(x) > 2*s.largest[i] }
	for _, l := range s.labels {
		atFoot := l.uses == 1 && s.rows-l.row < footRows
		switch {
		case endsInOneOf(l.cell, meanWords):
			if atFoot && mostly(l.numbers, isMean) {
				return fmt.Errorf("%s:%d: this row is a mean, not an example; delete it, or reword %.60q if it is one", path, l.line, l.cell)
			}
		case 2*l.subtotals > l.uses, l.uses == 1 && mostly(l.numbers, isHuge), atFoot && l.column == 0 && plainTotal.MatchString(l.cell):
			return fmt.Errorf("%s:%d: this row is a total, not an example; delete it and its like, or reword %.60q if it is one", path, l.line, l.cell)
		}
	}
	if endsInSums(profiles) {
		return fmt.Errorf("%s:%d: the last row is the sum of the others, not an example; delete it", path, s.lastLine)
	}
	return nil
}

// endsInSums reports whether the last row adds up the others in at least two numeric columns, and at least half of them.
// A column that doubles in each row does that too, and so counts only where no column speaks against it.
func endsInSums(profiles []*profile) bool {
	var sums, doubling, others int
	for _, p := range profiles {
		switch {
		case p == nil || p.words > 0 || p.numbers < 4:
		case math.Abs(p.last-p.before) > 1e-3*math.Abs(p.last):
			others++
		case math.Abs(p.last) > 2.1*p.largest:
			sums++
		case math.Abs(p.last) > p.largest:
			doubling++
		}
	}
	return sums >= max(2, others) || others == 0 && sums+doubling >= 2
}
