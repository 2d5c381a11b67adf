package series

import (
	"maps"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/run"
)

// A Cell holds the replicates of one point: the runs that differ in nothing but the seed.
type Cell struct {
	Coords                    []any // by the grid's axes; nil where the solver has no such axis
	Setup                     *run.Setup
	Slope                     float64 // of theory, or NaN
	Run                       int64   // its first run
	Point                     string  // of that run, as JSON
	Seeded, Exact             bool
	Pending, Diverged, Failed int          // Failed counts every run that ended without a result
	Members                   []int64      // its runs, in a search
	Notes                     []notes.Note // on how it was chosen, if it stands for a search
	Infeasible                bool         // it breaks a requirement of the search
	Excesses                  []float64    // by how much it breaks each
	Mixed                     bool         // it pools runs with different settings
	Marked                    int          // runs that count, although another of their metrics diverged
	Blended                   bool         // it stands for a search, whose halves of the seeds prefer different trials

	provisional bool          // it stands for a search that is not over
	pruned      []float64     // for each pruned run, every field
	cutShort    []string      // the states of those in Failed that were pruned, stopped or lost
	fields      []names.Field // that were loaded
	seeds       []int         // of the runs that are done
	values      []float64     // for each of those, every field
	first       []float64     // the fields as the first run has them, in whatever state
}

// Runs returns the number of replicates, in any state.
func (c *Cell) Runs() int { return len(c.seeds) + c.Pending + c.Diverged + c.Failed }

// Sample returns the numbers that the finished runs have for a loaded field.
// Of a censored one it returns all or none.
func (c *Cell) Sample(field names.Field) fit.Sample {
	s := c.numbers(field)
	if field.Censored && len(s.Values) < len(c.seeds) {
		return fit.Sample{Exact: c.Exact}
	}
	return s
}

func (c *Cell) numbers(field names.Field) fit.Sample {
	s := fit.Sample{Exact: c.Exact, Unpaired: !c.Seeded}
	at := slices.Index(c.fields, field)
	for k, seed := range c.seeds {
		if v := c.values[k*len(c.fields)+at]; !math.IsNaN(v) {
			s.Seeds = append(s.Seeds, seed)
			s.Values = append(s.Values, v)
		}
	}
	return s
}

// Level returns a loaded field's value: the parameter itself, or the mean of the metric.
func (c *Cell) Level(field names.Field) float64 {
	s := c.Sample(field)
	switch {
	case len(s.Values) == 0 && field.Censored:
		return math.NaN()
	case len(s.Values) == 0:
		return c.first[slices.Index(c.fields, field)]
	case slices.Min(s.Values) == slices.Max(s.Values):
		return s.Values[0]
	}
	return s.Mean()
}

// Mean returns that of a metric over seeds, or NaN if a replicate diverged or was pruned: the mean of the survivors is biased.
func (c *Cell) Mean(field names.Field) (mean, standardError float64) {
	if c.Diverged > 0 || c.pruned != nil {
		return math.NaN(), math.NaN()
	}
	s := c.Sample(field)
	return s.Mean(), s.StandardError()
}

// Gap says why the cell has no mean, or is empty if it has a result.
func (c *Cell) Gap() string {
	switch {
	case c.Diverged > 0:
		return run.Diverged
	case c.pruned != nil:
		return run.Pruned
	case len(c.seeds) > 0:
		return ""
	case c.Pending > 0:
		return run.Pending
	}
	return c.Ending()
}

// Ending says how the runs without a result ended.
func (c *Cell) Ending() string {
	if len(c.cutShort) == c.Failed && c.Failed > 0 {
		return c.cutShort[0]
	}
	return run.Failed
}

// AnyDiverged reports whether a run of any of the cells diverged.
func AnyDiverged(cells []*Cell) bool {
	return slices.ContainsFunc(cells, func(c *Cell) bool { return c.Diverged > 0 })
}

// Missing says how many of the cells' runs have no result, or lack a number that others have.
func Missing(cells ...*Cell) (all []notes.Note) {
	var pending, failed, marked int
	lacking := map[string]int{}
	short := map[string]int{}
	cutShort := map[string]int{}
	for _, c := range cells {
		pending += c.Pending
		failed = failed + c.Failed - len(c.cutShort)
		marked += c.Marked
		for _, state := range c.cutShort {
			cutShort[state]++
		}
		for _, field := range c.fields {
			switch have := len(c.numbers(field).Values); {
			case have == len(c.seeds):
			case field.Censored:
				short[field.Name] += len(c.seeds) - have
			case have > 0:
				lacking[field.Name] += len(c.seeds) - have
			}
		}
	}
	if pending > 0 {
		all = append(all, notes.Missing{Runs: pending})
	}
	if failed > 0 {
		all = append(all, notes.Missing{Runs: failed, State: run.Failed})
	}
	for _, state := range slices.Sorted(maps.Keys(cutShort)) {
		all = append(all, notes.Missing{Runs: cutShort[state], State: state})
	}
	if marked > 0 {
		all = append(all, notes.OtherMetricDiverged{Runs: marked})
	}
	for _, name := range slices.Sorted(maps.Keys(lacking)) {
		all = append(all, notes.Missing{Runs: lacking[name], Name: name})
	}
	for _, name := range slices.Sorted(maps.Keys(short)) {
		all = append(all, notes.NeverReached{Runs: short[name], Name: name})
	}
	return all
}

// Lacking says how many of the cells have finished, but have no number at all for a metric.
func Lacking(cells []*Cell, metric names.Field) []notes.Note {
	count := 0
	for _, c := range cells {
		if len(c.seeds) > 0 && len(c.numbers(metric).Values) == 0 && !metric.Censored {
			count++
		}
	}
	if count == 0 {
		return nil
	}
	return []notes.Note{notes.Lacking{Settings: count, Name: metric.Name}}
}

// Caveats returns what the solvers said of the cells' runs, each once.
func Caveats(cells ...*Cell) (all []notes.Note) {
	seen := map[string]bool{}
	for _, c := range cells {
		all = append(all, c.Notes...)
		for _, text := range c.Setup.Notes {
			if !seen[text] {
				seen[text] = true
				all = append(all, notes.FromSolver(text))
			}
		}
	}
	return all
}

// Shortfall is Gap for a figure, where a point must not look whole if most of its runs have no result.
func (c *Cell) Shortfall() string {
	switch gap := c.Gap(); {
	case gap != "" || 2*len(c.seeds) >= c.Runs():
		return gap
	case c.Pending >= c.Failed:
		return run.Pending
	}
	return c.Ending()
}

// Settled reports whether all its runs have a result or were pruned, so that no retry can change them.
func (c *Cell) Settled() bool { return c.Pending == 0 && c.Failed*len(c.fields) == len(c.pruned) }
