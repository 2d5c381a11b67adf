package dataset

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

const (
	footRows     = 5 // how many rows a total and its like may take at the foot of a table
	mostLabelled = 200
)

var (
	plainTotal   = regexp.MustCompile(`(?i)^((grand )?totals?|sum):?$`)
	summaryWords = []string{"total", "totals", "subtotal", "sub-total", "sum"}
	meanWords    = []string{"mean", "average", "avg"}
)

// A labelledRow has a cell such as "north Total" or "Average", which may also be a category like any other.
type labelledRow struct {
	sighting
	row, column int
	mean        bool
	numbers     []float64 // by column; NaN where it has none
}

// summaries looks for the rows that a spreadsheet adds to its examples: totals, subtotals and means.
type summaries struct {
	labelled []labelledRow
	uses     map[string]int // of each label
	largest  []float64      // by column, in the rows with no such label
	rows     int
	lastLine int
}

func newSummaries(columns int) *summaries {
	return &summaries{uses: map[string]int{}, largest: make([]float64, columns)}
}

func endsInOneOf(cell string, words []string) bool {
	last := strings.TrimSuffix(cell[strings.LastIndexByte(cell, ' ')+1:], ":")
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(last, word) })
}

// see takes a row that the profiles have just seen.
func (s *summaries) see(line int, cells []string, profiles []*profile) {
	s.rows, s.lastLine = s.rows+1, line
	at := slices.IndexFunc(cells, func(cell string) bool {
		return cell >= "A" && (endsInOneOf(cell, summaryWords) || endsInOneOf(cell, meanWords))
	})
	if at < 0 {
		for i, p := range profiles {
			if p != nil && p.lastLine == line {
				s.largest[i] = max(s.largest[i], math.Abs(p.last))
			}
		}
		return
	}
	if len(s.labelled) == mostLabelled {
		return
	}
	label := strings.Clone(cells[at])
	s.uses[label]++
	row := labelledRow{sighting{line, label}, s.rows, at, endsInOneOf(label, meanWords), make([]float64, len(cells))}
	for i, p := range profiles {
		if row.numbers[i] = math.NaN(); p != nil && p.lastLine == line {
			row.numbers[i] = p.last
		}
	}
	s.labelled = append(s.labelled, row)
}

// check refuses a file with such a row. A label counts only if its numbers or its place bear it out.
func (s *summaries) check(path string, profiles []*profile) error {
	for _, row := range s.labelled {
		var filled, near, huge int
		for i, x := range row.numbers {
			if p := profiles[i]; !math.IsNaN(x) {
				if filled++; math.Abs(x-(p.before+p.last)/float64(p.numbers)) <= 0.01*s.largest[i] {
					near++
				} else if math.Abs(x) > 2*s.largest[i] {
					huge++
				}
			}
		}
		atFoot := s.rows-row.row < footRows && s.uses[row.cell] == 1
		switch {
		case row.mean && atFoot && near > 0 && 2*near > filled:
			return fmt.Errorf("%s:%d: this row is a mean, not an example; delete it, or reword %.60q if it is one", path, row.line, row.cell)
		case !row.mean && (huge > 0 || atFoot && row.column == 0 && plainTotal.MatchString(row.cell)):
			return fmt.Errorf("%s:%d: this row is a total, not an example; delete it and its like, or reword %.60q if it is one", path, row.line, row.cell)
		}
	}
	if endsInSums(profiles) {
		return fmt.Errorf("%s:%d: the last row is the sum of the others, not an example; delete it", path, s.lastLine)
	}
	return nil
}

// endsInSums reports whether the last row adds up the others in at least two numeric columns, and at least half of them.
func endsInSums(profiles []*profile) bool {
	sums, others := 0, 0
	for _, p := range profiles {
		switch {
		case p == nil || p.words > 0 || p.numbers < 4:
		case math.Abs(p.last-p.before) > 1e-3*math.Abs(p.last):
			others++
		case math.Abs(p.last) > p.largest:
			sums++
		}
	}
	return sums >= max(2, others)
}
