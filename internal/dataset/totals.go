package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

var summaryWords = []string{"total", "totals", "subtotal", "sub-total", "sum", "mean", "average", "avg"}

// summaries looks for the rows that a spreadsheet adds to its examples: totals, subtotals and means.
// Such a label may also be a name or a category, so the row is kept, with a warning.
type summaries struct {
	first    sighting
	lastLine int
}

func isSummaryLabel(cell string) bool {
	last := strings.TrimSuffix(cell[strings.LastIndexByte(cell, ' ')+1:], ":")
	return cell >= "A" && slices.ContainsFunc(summaryWords, func(word string) bool { return strings.EqualFold(last, word) })
}

func (s *summaries) see(line int, cells []string) {
	s.lastLine = line
	if at := slices.IndexFunc(cells, isSummaryLabel); at >= 0 {
		s.first.keepFirst(line, cells[at])
	}
}

func (s *summaries) warnings(profiles []*profile) (warnings []string) {
	if s.first.line > 0 {
		warnings = append(warnings, fmt.Sprintf("line %d of the data has %.60q, and is read as an example; delete it and its like if they are totals or means", s.first.line, s.first.cell))
	}
	if s.lastLine != s.first.line && endsInSums(profiles) {
		warnings = append(warnings, fmt.Sprintf("line %d of the data adds up the others, and is read as an example; delete it if it is a total", s.lastLine))
	}
	return warnings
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
