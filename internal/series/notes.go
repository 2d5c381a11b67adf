package series

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/fit"
	"github.com/sweep/sweep/internal/value"
)

// visibleDrift is the least change of slope, between the halves of a fit, that earns a note.
const visibleDrift = 0.01

// offSchedule is how far the exponent of γL in n must lie from the theorem's to earn a note.
const offSchedule = 0.1

// leftOut records what a fit could not use.
type leftOut struct {
	notPositive, repeated []float64 // values of x
	barred                bool
	noTheory              string // the reason
}

// Missing says how many of the cells' runs have no result, or is empty.
func Missing(cells ...*Cell) []string {
	var pending, failed int
	lacking := map[string]int{}
	for _, c := range cells {
		pending, failed = pending+c.Pending, failed+c.Failed
		for at, name := range c.kept {
			if runs := c.lacking(at); runs > 0 {
				lacking[name] += runs
			}
		}
	}
	var notes []string
	if pending > 0 {
		notes = append(notes, value.Count(pending, "run")+" missing: not finished yet")
	}
	if failed > 0 {
		notes = append(notes, value.Count(failed, "run")+" missing: failed")
	}
	for _, name := range slices.Sorted(maps.Keys(lacking)) {
		notes = append(notes, fmt.Sprintf("%s missing: no number for %s", value.Count(lacking[name], "run"), name))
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
	fitted := !math.IsNaN(r.Slope.Value)
	fewSeeds := func(least int) bool {
		return slices.ContainsFunc(r.Samples, func(s fit.Sample) bool { return !s.Exact && len(s.Values) < least })
	}
	add(len(r.Diverged) > 0, "runs diverged at %s: left out whole", spellPlaces(r.X, r.Diverged))
	add(AnyDiverged(r.Cells) && len(r.Diverged) == 0, DivergedNote)
	add(left.barred, BarredNote)
	add(len(left.repeated) > 0, "no fit: different settings share %s, so the points are no one curve", spellPlaces(r.X, left.repeated))
	add(len(left.notPositive) > 0, "not positive at %s, so no logarithm: left out", spellPlaces(r.X, left.notPositive))
	add(len(r.Samples) < FewestPoints, "a fit needs three values of %s with %s, and has %d", r.X, r.Metric, len(r.Samples))
	add(fitted && fewSeeds(fit.FewestSeeds), "no interval: it needs three seeds at each %s", r.X)
	add(fitted && !fewSeeds(fit.FewestSeeds) && !value.Finite(r.Slope.Margin), "no interval: a mean is positive only through one seed")
	add(len(f.BestOver) > 0 && fewSeeds(2), "with one seed, the best is chosen and measured on the same runs")
	add(r.Slope.Margin < 1e-12 && slices.ContainsFunc(r.Samples, func(s fit.Sample) bool { return !s.Exact }), "the seeds do not move the slope, so the interval is a point")
	add(left.noTheory != "", "no theory: %s", left.noTheory)
	precision := f.Sweep.Settings.Precision
	add(precision > 0 && r.Slope.Margin > precision, "the interval is wider than the precision of %v", precision)
	if fitted {
		notes = append(notes, f.againstTheory(r)...)
	}
	if len(r.Winners) == 0 {
		return append(notes, Caveats(r.Cells...)...)
	}
	return append(notes, Caveats(r.Winners...)...)
}

// againstTheory says why a fitted slope may not be the asymptotic one.
func (f *fitter) againstTheory(r *Rate) (notes []string) {
	differs := r.Verdict != "" && r.Verdict != fit.Agrees && f.theory == nil
	drift := fit.Drift(r.Samples)
	drifts := math.Abs(drift.Value) > visibleDrift && math.Abs(drift.Value) > drift.Margin
	if (differs || drifts && r.Verdict != "" && f.theory == nil) && len(f.BestOver) == 0 && r.X == "n" {
		last := len(r.Samples) - 1
		horizon := func(c *Cell) float64 { return f.Level(c, "gamma") * f.Level(c, "L") }
		growth := math.Log(horizon(r.Winners[last])/horizon(r.Winners[0])) / math.Log(r.Samples[last].X/r.Samples[0].X)
		if needed := 1 / (2*f.Level(r.First, "r") + 1 + f.Level(r.First, "nu")); math.Abs(growth-needed) > offSchedule {
			return []string{fmt.Sprintf("γL grows like n^%.2f, but the theorem's rate needs n^%.2f: set a schedule, or vary gamma and use --best-over", growth, needed)}
		}
	}
	switch {
	case drifts && !slices.Contains([]string{"n", "T", "gradient_evaluations"}, r.X):
		notes = append(notes, fmt.Sprintf("the local slope drifts, so this is no one power of %s", r.X))
	case drifts:
		notes = append(notes, fmt.Sprintf("the local slope is still drifting, so %s is too small for the asymptotic rate", r.X))
	case r.Verdict == fit.Inconclusive && math.Abs(r.Slope.Value-r.Theory) > max(r.Slope.Margin, cmp.Or(f.options.Tolerance, DefaultTolerance)/2):
		notes = append(notes, fmt.Sprintf("the interval excludes theory; %s may be too small for the asymptotic rate", r.X))
	}
	if differs && r.First.Setup.Solver == "descent" {
		notes = append(notes, "theory is the slope of a worst-case bound; `sweep report bounds` shows whether the bound itself holds")
	}
	return notes
}
