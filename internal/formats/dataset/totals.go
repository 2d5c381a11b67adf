package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const footRows = 5 // how many rows a total and its like may take at the foot of a table

var summaryWords = []string{"total", "totals", "subtotal", "sub-total", "sum", "mean", "average", "avg"}

// summaries looks for the rows that a spreadsheet adds to its examples: totals, subtotals and means.
// Such a label may also be a name or a category, so the row is kept, with a warning.
type summaries struct {
	first     sighting
	sums      int // the line of the last row that adds up those above it
	sinceSums int
}

// IsSummaryLabel reports whether a cell reads like the label of a total or a mean.
func IsSummaryLabel(cell string) bool {
	last := strings.TrimSuffix(cell[strings.LastIndexByte(cell, ' ')+1:], ":")
	return cell >= "A" && slices.ContainsFunc(summaryWords, func(word string) bool { return strings.EqualFold(last, word) })
}

// see takes a row that the profiles have just seen.
func (s *summaries) see(line int, cells []string, profiles []*profile) {
	s.sinceSums++
	if endsInSums(profiles) {
		s.sums, s.sinceSums = line, 0
	}
	if at := slices.IndexFunc(cells, IsSummaryLabel); at >= 0 {
		s.first.keepFirst(line, cells[at])
	}
}

func (s *summaries) warnings() (warnings []string) {
	if s.first.line > 0 {
		warnings = append(
			warnings,
			fmt.Sprintf(
				"line %d of the data has %.60q, and is read as an example; delete it and its like if they are totals or means",
				s.first.line,
				s.first.cell,
			),
		)
	}
	if s.sums > 0 && s.sums != s.first.line && s.sinceSums < footRows {
		warnings = append(
			warnings,
			fmt.Sprintf("line %d of the data adds up the others, and is read as an example; delete it if it is a total", s.sums),
		)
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
