package importer

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// totals tells a row that sums up others from a run.
type totals struct {
	all, group map[string]*tally // by metric: of all runs, and of those since the last total
	hadParams  bool
}

type tally struct{ sum, count float64 }

func (t *tally) matches(x float64) bool {
	near := func(y float64) bool { return math.Abs(x-y) <= 0.005*math.Abs(x) } // a spreadsheet rounds what it shows
	return t != nil && t.count >= 2 && (near(t.sum) || near(t.sum/t.count))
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
	numbers, matching := 0, 0
	for name, v := range in.Metrics {
		if x, numeric := value.Float(v); numeric {
			numbers++
			if t.all[name].matches(x) || t.group[name].matches(x) {
				matching++
			}
		}
	}
	switch {
	case numbers > 0 && matching == numbers && (label != "" || len(in.Params) == 0 && t.hadParams):
		clear(t.group)
		return true, nil
	case strings.Contains(strings.ToLower(label), "total") && len(t.all) > 0:
		return false, fmt.Errorf("the row is labelled %q, so it may be no run; delete it, or give it another label", label)
	}

	t.hadParams = t.hadParams || len(in.Params) > 0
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
