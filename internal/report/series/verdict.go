package series

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/system/processors"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// visibleDrift is the least change of slope, between the halves of a fit, that earns a note.
const visibleDrift = 0.01

// Judge sets each fit against theory and against its solver's prediction, and gives it its notes.
func (f *Rates) Judge(ctx context.Context) error {
	return processors.Each(ctx, len(f.Rates), func(i int) error { return f.judge(ctx, f.Rates[i]) })
}

func orNaN(x *float64) float64 { return *cmp.Or(x, new(math.NaN())) }

// judge puts first the notes that decide the verdict.
func (f *Rates) judge(ctx context.Context, r *Rate) error {
	prediction, err := f.predict(ctx, r)
	if err != nil {
		return err
	}
	if prediction.Void == "" && len(r.Samples) > 0 && len(r.Diverged) > 0 && slices.Max(r.Diverged) > r.Samples[len(r.Samples)-1].X {
		prediction.Void = notes.EndsDiverged.String()
	}
	if prediction.Void == "" {
		r.Predicted = orNaN(prediction.Slope)
		r.Needed = orNaN(prediction.Needed)
	}
	if err := f.setTheory(ctx, r, orNaN(prediction.Theory)); err != nil {
		return err
	}
	if !math.IsNaN(r.Slope.Value) {
		var reasons []notes.Note
		r.Verdict, reasons = f.verdict(r, prediction)
		r.Notes = append(reasons, r.Notes...)
	}

	edges := f.EdgeNotes(r, 0, len(r.Contests))
	if edges != nil { // it is then the grid that is too small
		r.Notes = slices.DeleteFunc(r.Notes, func(n notes.Note) bool { _, is := n.(notes.BeforeLimit); return is })
	}
	r.Notes = slices.Concat(edges, r.Notes, f.fitNotes(r))
	for _, caveat := range prediction.Caveats {
		r.Notes = append(r.Notes, notes.FromSolver(caveat))
	}
	cells := r.Winners()
	if cells == nil {
		cells = r.Cells
	}
	for _, caveat := range Caveats(cells...) {
		if !slices.Contains(prediction.Moot, caveat.String()) || r.Diverged != nil {
			r.Notes = append(r.Notes, caveat)
		}
	}
	return nil
}

// setTheory finds the one slope that theory gives every cell. Where the fit is not
// of what the cells' theory is about, the solver may have offered another.
func (f *Rates) setTheory(ctx context.Context, r *Rate, offered float64) error {
	cells := r.Cells
	if len(cells) == 0 {
		cells = []*Cell{r.First}
	}
	var slopes []float64
	if f.options.Theory == "" {
		for _, c := range cells {
			slope := offered
			if math.IsNaN(slope) && r.X.Name == c.Setup.Fit.X && r.Metric == (names.Field{Source: names.Metric, Name: c.Setup.Fit.Metric}) {
				slope = c.Slope
			}
			slopes = append(slopes, slope)
		}
	} else {
		results, err := f.Evaluate(ctx, f.theory, cells)
		if err != nil {
			return err
		}
		for _, result := range results {
			slope, numeric := value.Float(result)
			if !numeric {
				return usage.Errorf("--theory must give a number: it gave %v", result)
			} else if !value.Finite(slope) {
				r.Notes = append(r.Notes, notes.TheoryNotFinite)
				return nil
			}
			slopes = append(slopes, slope)
		}
	}
	if slices.ContainsFunc(slopes, func(slope float64) bool { return cmp.Compare(slope, slopes[0]) != 0 }) {
		r.Notes = append(r.Notes, notes.TheoryChanges{X: r.X.Name})
	} else {
		r.Theory = slopes[0]
	}
	return nil
}

// EdgeNotes gathers the places at which a winner lies on each edge, among some of a rate's points.
func (f *Rates) EdgeNotes(r *Rate, from, to int) (all []notes.Note) {
	var edges []notes.OnEdge
	for i := from; i < to; i++ {
		for _, edge := range f.Edges(r.Contests[i], f.BestOver) {
			at := slices.IndexFunc(edges, func(e notes.OnEdge) bool {
				return e.Axis == edge.Axis && e.Largest == edge.Largest && e.Unheard == edge.Unheard
			})
			if at < 0 {
				at, edges = len(edges), append(edges, edge)
			}
			edges[at].At = notes.Places{X: r.X.Name, Values: append(edges[at].At.Values, r.Samples[i].X)}
		}
	}
	for _, edge := range edges {
		all = append(all, edge)
	}
	return all
}

// fitNotes says what the fit left out, and what its interval is worth.
func (f *Rates) fitNotes(r *Rate) []notes.Note {
	all, x := Missing(r.Cells...), r.X.Name
	add := func(when bool, note notes.Note) {
		if when {
			all = append(all, note)
		}
	}
	fewerSeedsThan := func(least int) bool {
		return slices.ContainsFunc(r.Samples, func(s fit.Sample) bool { return !s.Exact && len(s.Values) < least })
	}
	fitted := !math.IsNaN(r.Slope.Value)
	precision := f.Sweep.Settings.Precision
	add(len(r.Diverged) > 0, notes.Diverged{X: x, Values: r.Diverged})
	for _, contest := range r.Contests {
		all = append(all, contest.PassedOver()...)
		if f.followers == nil {
			all = append(all, f.Unspent(contest.Cells)...)
		}
	}
	add(len(r.awaited) > 0, notes.Awaited{X: x, Values: r.awaited})
	add(len(r.repeated) > 0, notes.Repeated{X: x, Values: r.repeated})
	add(r.beyondGrid > 0, notes.NoCrossing{Points: r.beyondGrid, Name: r.Metric.Name})
	add(len(r.notPositive) > 0, notes.NotPositive{X: x, Values: r.notPositive})
	add(slices.ContainsFunc(r.Cells, func(c *Cell) bool { return c.Mixed }), notes.Pooled)
	if r.Law != nil {
		return append(all, r.Law.Notes...)
	}
	add(len(r.Samples) < FewestPoints, notes.TooFewPoints{X: x, Metric: r.Metric.Name, Have: len(r.Samples)})
	if f.options.Winner != "" {
		add(fitted, notes.WinnerMargin)
		return all
	}
	if f.Sweep.Settings.Outside {
		add(fitted, notes.FromScatter)
		return all
	}
	add(fitted && fewerSeedsThan(fit.FewestSeeds), notes.TooFewSeeds{X: x})
	add(fitted && !fewerSeedsThan(fit.FewestSeeds) && !value.Finite(r.Slope.Margin), notes.OneSeedPositive)
	add(len(f.BestOver) > 0 && fewerSeedsThan(2), notes.ChosenOnOneSeed)
	add(r.Slope.Margin < 1e-12 && fewerSeedsThan(math.MaxInt), notes.SeedsDoNotMove)
	add(precision > 0 && r.Slope.Margin > precision, notes.Imprecise{Precision: precision})
	return all
}

// limitError is how far a predicted slope may be off, unless its solver says more.
const limitError = 0.005

// verdict lets a known limit come first, since a slope over a finite range proves little.
func (f *Rates) verdict(r *Rate, p solver.Prediction) (verdict string, reasons []notes.Note) {
	verdict, reasons = f.measuredVerdict(r)
	inconclusive := ""
	if verdict != "" {
		inconclusive = fit.Inconclusive
	}
	margin := max(limitError, p.Error)
	if f.options.Theory != "" {
		margin = max(margin, f.options.Tolerance)
	}

	switch {
	case p.Void != "":
		return inconclusive, []notes.Note{notes.FromSolver(p.Void)}
	case math.Abs(r.Predicted-r.Theory) > margin:
		reasons = []notes.Note{notes.OtherLimit{}}
		for _, explanation := range p.Explanations {
			reasons = append(reasons, notes.FromSolver(explanation))
		}
		if r.Predicted > r.Theory {
			return fit.Slower, reasons
		}
		return fit.Faster, reasons
	case verdict != "" && (verdict != fit.Agrees || math.IsNaN(r.Predicted)) && slices.ContainsFunc(r.Contests, f.Undecided):
		return inconclusive, []notes.Note{notes.Undecided}
	case p.Doubt != "":
		return inconclusive, []notes.Note{notes.FromSolver(p.Doubt)}
	case !math.IsNaN(r.Predicted) && verdict != fit.Agrees && verdict != "":
		if !(math.Abs(r.Slope.Value-r.Theory) <= r.Slope.Margin) && value.Finite(r.Slope.Margin) {
			early := notes.BeforeLimit{X: r.X.Name}
			if f.Sweep.Settings.Search == nil {
				early.Tuned = f.BestOver
			}
			reasons = []notes.Note{early}
			if r.Needed <= r.Samples[0].X && r.Slope.Margin > 0 {
				reasons = []notes.Note{notes.ByChance}
			}
		}
		return inconclusive, reasons
	case p.Unknown && verdict != "" && f.options.Theory == "":
		return inconclusive, []notes.Note{notes.LimitUnknown}
	}
	return verdict, reasons
}

// measuredVerdict lets a slope agree only if its interval and its later half both do.
func (f *Rates) measuredVerdict(r *Rate) (verdict string, reasons []notes.Note) {
	tolerance := f.options.Tolerance
	if !math.IsNaN(r.Theory) {
		verdict = fit.Verdict(r.Slope, r.Theory, tolerance)
	}
	if r.Law != nil { // what follows asks whether the points lie on a straight line
		if verdict == fit.Agrees && slices.Contains(r.Law.Notes, notes.Note(notes.Bends)) {
			verdict = fit.Inconclusive
		}
		return verdict, nil
	}

	later := r.Samples[len(r.Samples)/2:]
	late := fit.Slope(later)
	drift := fit.Drift(r.Samples)
	switch {
	case verdict == fit.Agrees && !(math.Abs(late.Value-r.Theory) <= tolerance+late.Margin):
		return fit.Inconclusive, []notes.Note{notes.LateSlope{X: r.X.Name, Points: len(later), Slope: late.Value}}
	case f.options.Winner != "", verdict == fit.Agrees && !math.IsNaN(r.Predicted):
	case math.Abs(drift.Value) > max(visibleDrift, drift.Margin):
		reasons = append(reasons, notes.Drifts{X: r.X.Name})
	case verdict == fit.Inconclusive && math.Abs(r.Slope.Value-r.Theory) > max(r.Slope.Margin, tolerance/2):
		reasons = append(reasons, notes.ExcludesTheory{})
	case verdict == fit.Inconclusive && value.Finite(r.Slope.Margin):
		reasons = append(reasons, notes.WideInterval)
	}
	return verdict, reasons
}
