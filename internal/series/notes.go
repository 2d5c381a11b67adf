package series

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/fit"
	"github.com/sweep/sweep/internal/value"
)

// visibleDrift is the least change of slope, between the halves of a fit, that earns a note.
const visibleDrift = 0.01

// leftOut records what a fit could not use.
type leftOut struct {
	diverged, notPositive []float64 // values of x
	theoryVaries          bool
}

// Missing says how many of the cells' runs have no result, or is empty.
func Missing(cells ...*Cell) []string {
	var pending, failed int
	for _, c := range cells {
		pending, failed = pending+c.Pending, failed+c.Failed
	}
	var notes []string
	if pending > 0 {
		notes = append(notes, value.Count(pending, "run")+" missing: not finished yet")
	}
	if failed > 0 {
		notes = append(notes, value.Count(failed, "run")+" missing: failed")
	}
	return notes
}

// Caveats returns what the solvers said of the cells' runs, each once.
func Caveats(cells ...*Cell) (notes []string) {
	for _, c := range cells {
		for _, note := range c.Setup.Notes {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// Gist drops a caveat's details, which stand in parentheses at its end, so that like ones can be counted together.
func Gist(caveat string) string {
	if at := strings.LastIndex(caveat, " ("); at > 0 && strings.HasSuffix(caveat, ")") {
		return caveat[:at]
	}
	return caveat
}

func spellPlaces(name string, xs []float64) string {
	if len(xs) > 4 {
		return fmt.Sprintf("%d values of %s", len(xs), name)
	}
	var texts []string
	for _, x := range xs {
		texts = append(texts, value.JSON(x))
	}
	return name + " = " + strings.Join(texts, ", ")
}

// notes says what a careful researcher would about a fit.
func (f *fitter) notes(r *Rate, left leftOut) []string {
	notes := Missing(r.Cells...)
	add := func(when bool, format string, args ...any) {
		if when {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	fitted := len(r.Samples) >= FewestPoints
	fewSeeds := func(least int) bool {
		return slices.ContainsFunc(r.Samples, func(s fit.Sample) bool { return !s.Exact && len(s.Values) < least })
	}
	someDiverged := slices.ContainsFunc(r.Cells, func(c *Cell) bool { return c.Diverged > 0 })
	add(len(left.diverged) > 0, "runs diverged at %s: left out whole", spellPlaces(r.X, left.diverged))
	add(someDiverged && len(left.diverged) == 0, "settings with a diverged run did not compete")
	add(len(left.notPositive) > 0, "not positive at %s, so no logarithm: left out", spellPlaces(r.X, left.notPositive))
	add(!fitted, "a fit needs three values of %s with %s, and has %d", r.X, r.Metric, len(r.Samples))
	add(fitted && fewSeeds(fit.FewestSeeds), "no interval: it needs three seeds at each %s", r.X)
	add(fitted && !fewSeeds(fit.FewestSeeds) && !value.Finite(r.Slope.Margin), "no interval: a mean is positive only through one seed")
	add(len(f.BestOver) > 0 && fewSeeds(2), "with one seed, the best is chosen and measured on the same runs")
	add(left.theoryVaries, "no theory: its slope changes along %s", r.X)
	precision := f.Sweep.Settings.Precision
	add(precision > 0 && r.Slope.Margin > precision, "the interval is wider than the precision of %v", precision)
	if fitted {
		drift := fit.Drift(r.Samples)
		drifting := math.Abs(drift.Value) > visibleDrift && math.Abs(drift.Value) > drift.Margin
		add(drifting, "the local slope is still drifting, so %s is too small for the asymptotic rate", r.X)
		tolerance := cmp.Or(f.options.Tolerance, DefaultTolerance)
		misses := r.Verdict == fit.Inconclusive && math.Abs(r.Slope.Value-r.Theory) > max(r.Slope.Margin, tolerance/2)
		add(misses && !drifting, "the interval excludes theory; %s may be too small for the asymptotic rate", r.X)
	}
	if len(r.Winners) == 0 {
		return append(notes, Caveats(r.Cells...)...)
	}
	return append(notes, Caveats(r.Winners...)...)
}
