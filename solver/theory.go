package solver

import "cmp"

// Theory says what a rate report should fit, and the best slope that the problem allows.
type Theory struct {
	X, Metric string   // n and the solver's main metric if empty
	Slope     *float64 // of log Metric against log X, if it is known
}

// Complete returns a task's theory with its defaults filled in.
func (info Info) Complete(theory Theory) Theory {
	theory.X = cmp.Or(theory.X, "n")
	theory.Metric = cmp.Or(theory.Metric, info.Metric, "excess_risk")
	return theory
}

// A Bound says which metrics bound the main one, for `sweep report bounds`.
// It is stored with each sweep as JSON.
type Bound struct {
	Metric string      `json:"metric,omitempty"` // that holds the whole bound, if it has no terms
	Terms  []BoundTerm `json:"terms,omitempty"`  // which add up to the bound
	Remark string      `json:"remark,omitempty"` // on how to read the table
}

// A BoundTerm is one part of a bound.
type BoundTerm struct {
	Name   string `json:"name"` // as the column dominant spells it
	Metric string `json:"metric"`
	// Factor is an expression in the parameters, as in a spec, by which the metric is multiplied.
	// It counts as 1 for a run that lacks one of them.
	Factor string `json:"factor,omitempty"`
}

// A Predictor is a [Solver] that knows the slope which a group of runs has in the limit.
// That may differ from [Theory], since the settings need not be those that the theory prescribes.
// Predict is called when a report is made, so correcting it recomputes nothing.
type Predictor interface {
	Predict(Series) Prediction
}

// A Series is one group of a rate report: the runs to which one slope is fitted.
type Series struct {
	X, Metric string
	Points    []SeriesPoint // at least two, by ascending X
	// Tuned names the parameters that were chosen anew at each point. Points and At hold one choice of them.
	Tuned     []string
	Rivals    []Values // the settings among which they were chosen, at the last point
	Tolerance float64  // how far a slope may lie from another and still agree
	Quick     bool     // the report has very many groups, or needs no more than the slope

	// At resolves the spec at another value of X, if that is possible. It is never nil.
	At func(x float64) (params Values, ok bool)
}

// A SeriesPoint holds the parameters of a [Task] at one value of X.
type SeriesPoint struct {
	X      float64
	Params Values
}

// A Prediction is what a solver knows of a [Series]. It leaves out what it does not know.
type Prediction struct {
	Slope  *float64 // the limit of the slope, as X grows
	Needed *float64 // the X from which the slope stays within the tolerance of that limit
	Theory *float64 // the best slope, if that is not the one of the tasks' theory, or the series is of another X or Metric
	Error  float64  // of Slope, if that is more than 0.005

	// Unknown says that the series has a limit which the solver cannot find. A measured slope then decides nothing.
	Unknown bool
	// Void says why the series shows nothing of the limit. It then has no verdict but inconclusive.
	Void string
	// Moot lists the tasks' notes that say nothing more, now that the limit is known.
	Moot []string

	Doubt        string   // why the series must not be said to agree with theory, whatever its slope
	Caveats      []string // for every report of the series
	Explanations []string // for a report in which the slope is not that of theory
}
