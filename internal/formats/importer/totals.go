package importer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// totals tells a row that sums up others from a run.
type totals struct {
	all, group map[string]*tally // by metric: of all runs, and of those since the last total
	mostParams int
}

type tally struct{ sum, count float64 }

func (t *tally) matches(x float64) bool {
	const rounding = 0.005 // a spreadsheet rounds what it shows
	return t != nil && t.count >= 2 && t.within(x, rounding)
}

// roundsTo reports whether the sum or the mean does, at the digits that x has.
func (t *tally) roundsTo(x float64) bool {
	_, digits, _ := strings.Cut(strconv.FormatFloat(x, 'f', -1, 64), ".")
	return t.matches(x) && t.within(x, 1e-9+0.51*math.Pow10(-len(digits))/math.Abs(x))
}

// proves reports whether x is the sum or the mean beyond chance.
func (t *tally) proves(x float64) bool { return t != nil && t.count >= 3 && t.within(x, 1e-9) }

func (t *tally) within(x, share float64) bool {
	return min(math.Abs(x-t.sum), math.Abs(x-t.sum/t.count)) <= share*math.Abs(x)
}

// mayBeSetting reports whether a label is also a usual value of a parameter, such as the kind of pooling.
func mayBeSetting(label string) bool {
	return slices.Contains([]string{"mean", "sum", "avg", "average"}, label)
}

// see reports whether a row is a total or a mean: it has such a label or no parameter, and its metrics sum up those above it.
func (t *totals) see(in run.Incoming) (isTotal bool, err error) {
	if t.all == nil {
		t.all = map[string]*tally{}
		t.group = map[string]*tally{}
	}
	label := ""
	for _, v := range in.Params {
		if text, _ := v.(string); dataset.IsSummaryLabel(text) {
			label = text
		}
	}
	matches := (*tally).matches
	if mayBeSetting(label) {
		matches = (*tally).roundsTo
	}
	var numbers, matching, proven int
	for name, v := range in.Metrics {
		if x, numeric := value.Float(v); numeric {
			numbers++
			if matches(t.all[name], x) || matches(t.group[name], x) {
				matching++
			}
			if t.all[name].proves(x) || t.group[name].proves(x) {
				proven++
			}
		}
	}
	sumsUp := numbers > 0 && matching == numbers
	switch {
	case sumsUp && mayBeSetting(label) && len(in.Params) >= t.mostParams && proven < numbers:
		return false, fmt.Errorf("the row has %q, and may be a run or may sum up those above it; "+
			"move it to the top if it is a run, and else delete it", label)
	case sumsUp && (label != "" || len(in.Params) == 0 && t.mostParams > 0):
		clear(t.group)
		return true, nil
	case strings.Contains(strings.ToLower(label), "total") && len(t.all) > 0:
		return false, fmt.Errorf("the row is labelled %q, so it may be no run; delete it, or give it another label", label)
	}

	t.mostParams = max(t.mostParams, len(in.Params))
	for name, v := range in.Metrics {
		x, _ := value.Float(v)
		for _, tallies := range []map[string]*tally{t.all, t.group} {
			tallies[name] = cmp.Or(tallies[name], &tally{})
			tallies[name].sum += x
			tallies[name].count++
		}
	}
	return false, nil
}
