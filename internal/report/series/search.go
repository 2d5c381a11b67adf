package series

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/plan/search"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// Store returns the sweep's database.
func (s *Study) Store() *store.Store { return s.db }

// Space returns that of the sweep's search. It is nil if there is none, or if this program cannot read the spec.
func (s *Study) Space() search.Space {
	if s.Sweep.Settings.Search == nil || s.locator() == nil {
		return nil
	}
	return s.locator().Space()
}

// GoalMetrics returns what the sweep's search is after.
func (s *Study) GoalMetrics() ([]names.Field, error) {
	metrics, err := s.FindMetrics(s.Sweep.Settings.Goal.Metric)
	if choice, open := errors.AsType[MetricChoice](err); open {
		return nil, usage.Errorf("it has no goal; give it minimize or maximize, with one of: %s", strings.Join(choice, ", "))
	}
	if err == nil && s.Sweep.Settings.Goal.Metric == "" && !s.LessIsBetter(metrics[0].Name) {
		return nil, usage.Errorf("it has no direction; give it maximize: %s or minimize: %[1]s", metrics[0].Name)
	}
	return metrics, err
}

// Loss returns a trial's mean, with its sign turned if larger is better. It is +Inf unless every replicate has a number.
func (g *Grid) Loss(c *Cell, metric names.Field) float64 {
	s := c.Sample(metric)
	switch {
	case len(s.Values) < c.Runs():
		return math.Inf(1)
	case g.Sweep.Settings.Goal.Maximize:
		return -s.Mean()
	}
	return s.Mean()
}

// LastBeforePruning returns the mean of a pruned trial's last values, or NaN if it was not pruned, or also failed.
func (c *Cell) LastBeforePruning(field names.Field) float64 {
	pruned := len(c.pruned) / len(c.fields)
	at := slices.Index(c.fields, field)
	if pruned == 0 || pruned < c.Failed+c.Diverged {
		return math.NaN()
	}
	var sum float64
	for k := range pruned {
		sum += c.pruned[k*len(c.fields)+at]
	}
	return sum / float64(pruned)
}

// Forbidden stands for the state of the runs of a trial that breaks a requirement.
const Forbidden = "forbidden"

// LoadWinners is Load, but of a search it keeps one cell at each point: that of the winner by the search's goal.
// Each half of its seeds comes from the trial that the other half prefers. The searched axes then only follow the others.
func (s *Study) LoadWinners(ctx context.Context, where string, wanted ...names.Field) (*Grid, error) {
	searched := s.Sweep.Settings.Searched()
	if searched == nil {
		return s.Load(ctx, where, wanted...)
	}
	goals, err := s.GoalMetrics()
	if err != nil {
		return nil, err
	}
	g, err := s.Load(ctx, where, slices.Concat(wanted, goals)...)
	if err != nil {
		return nil, err
	}
	var winners []*Cell
	for _, trials := range g.Group(g.Cells, Without(g.Axes, searched...)) {
		contest := Best(trials, MetricOf(trials[0], goals), s.Sweep.Settings.Goal.Maximize)
		if contest.Winner == nil {
			if trials[0].Infeasible { // its numbers must not stand for the search
				trials[0].Failed += len(trials[0].seeds)
				trials[0].cutShort = append(trials[0].cutShort, slices.Repeat([]string{Forbidden}, len(trials[0].seeds))...)
				trials[0].seeds = nil
				trials[0].Notes = append(trials[0].Notes, notes.NoneFeasible)
			}
			winners = append(winners, trials[0])
			continue
		}
		for _, edge := range g.Edges(contest, searched) {
			contest.Winner.Notes = append(contest.Winner.Notes, edge)
		}
		contest.Winner.Notes = slices.Concat(contest.Winner.Notes, g.Unspent(trials), g.Untried(contest))
		contest.Winner.provisional = g.Undecided(contest)
		contest.holdOut()
		winners = append(winners, contest.Winner)
	}
	g.Cells = winners
	g.followers = searched
	g.varying = Without(g.varying, searched...)
	return g, nil
}

// SettingOf returns the coordinates of a cell, without the searched ones if its numbers are those of two trials.
func (g *Grid) SettingOf(c *Cell) []any {
	key := g.Key(c, g.Axes)
	for i, axis := range g.Axes {
		if c.Blended && slices.Contains(g.followers, axis) {
			key[i] = nil
		}
	}
	return key
}

// holdOut gives the winner the values of the held-out runs.
func (c Contest) holdOut() {
	if c.ofSeed == nil || c.Winner.Exact {
		return
	}
	width := len(c.Winner.fields)
	values := slices.Clone(c.Winner.values)
	for k, seed := range c.Winner.seeds {
		from := c.ofSeed(seed)
		if at := slices.Index(from.seeds, seed); at >= 0 {
			copy(values[k*width:], from.values[at*width:][:width])
			c.Winner.Blended = c.Winner.Blended || from != c.Winner
		}
	}
	c.Winner.values = values
}

// Unspent says so if the search at one point has had fewer trials than its budget, and has others left to try.
func (g *Grid) Unspent(trials []*Cell) []notes.Note {
	plan, settings := g.Sweep.Settings.Search, 1.0
	for _, d := range g.Space() {
		switch {
		case d.Choices != nil:
			settings *= float64(len(d.Choices))
		case d.Whole:
			settings *= d.To - d.From + 1
		default:
			settings = math.Inf(1)
		}
	}
	if plan == nil || g.filter != "" || float64(len(trials)) >= min(float64(plan.Trials), settings) {
		return nil
	}
	if settings <= mostCounted && !g.allowsMoreThan(len(trials), g.Coordinates(trials[0])) {
		return nil
	}
	return []notes.Note{notes.Unspent{Tried: len(trials), Budget: plan.Trials}}
}

// mostCounted is the size of the largest space whose settings are gone through.
const mostCounted = 10_000

// allowsMoreThan reports whether a search over choices and whole numbers may try more than so many settings at a point.
func (s *Study) allowsMoreThan(tried int, coordinates map[string]any) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	round, err := s.locator().Round(coordinates)
	if err != nil {
		return true
	}
	var choices [][]any
	var lengths []int
	for _, d := range round.Space {
		values := d.Choices
		for x := d.From; d.Choices == nil && x <= d.To; x++ {
			values = append(values, value.Number(x))
		}
		choices = append(choices, values)
		lengths = append(lengths, len(values))
	}
	allowed := 0
	for all := combin.NewCartesianGenerator(lengths); allowed <= tried && all.Next(); {
		setting := make([]any, len(lengths))
		for i, place := range all.Product(nil) {
			setting[i] = choices[i][place]
		}
		if round.Allowed(setting) {
			allowed++
		}
	}
	return allowed > tried
}

// Untried names the searched axes on which the winner is the last of all trials, but not at the end of the range.
// That is so after a range has been widened.
func (g *Grid) Untried(contest Contest) (all []notes.Note) {
	if g.filter != "" || g.Unspent(contest.Cells) != nil {
		return nil
	}
	for _, d := range g.Space() {
		own, numeric := value.Float(g.Coord(contest.Winner, d.Name))
		if onEdge, _ := d.Edge(g.Coord(contest.Winner, d.Name)); onEdge || !numeric || d.Choices != nil {
			continue
		}
		for _, sign := range []float64{-1, 1} {
			isBeyond := func(c *Cell) bool { x, _ := value.Float(g.Coord(c, d.Name)); return sign*x > sign*own }
			if !slices.ContainsFunc(contest.Cells, isBeyond) && g.conditionEdges(contest.Winner, d) == nil {
				all = append(all, notes.Untried{Axis: d.Name, Larger: sign > 0})
			}
		}
	}
	return all
}

// rangeEdge is Edges for a searched axis, whose ends are those of its range.
func (g *Grid) rangeEdge(winner *Cell, axis string) (edges []notes.OnEdge, searched bool) {
	space := g.Space()
	at := slices.IndexFunc(space, func(d search.Dimension) bool { return d.Name == axis })
	if at < 0 {
		return nil, false
	}
	onEdge, largest := space[at].Edge(g.Coord(winner, axis))
	end := space[at].From
	if largest {
		end = space[at].To
	}
	if space[at].Choices != nil {
		end, _ = value.Float(g.Coord(winner, axis))
	}
	if onEdge && !atLimit(winner.Setup.Solver, axis, end, largest) {
		edges = []notes.OnEdge{{Axis: axis, Largest: largest, Searched: true}}
	}
	if !onEdge && space[at].Choices == nil {
		edges = g.conditionEdges(winner, space[at])
	}
	return edges, true
}

// conditionEdges returns the directions in which the spec leaves out the values right beside a winner's.
func (g *Grid) conditionEdges(winner *Cell, d search.Dimension) (edges []notes.OnEdge) {
	own, _ := value.Float(g.Coord(winner, d.Name))
	step := 0.05 * math.Abs(own)
	if d.Whole {
		step = math.Ceil(max(1, step))
	}
	coordinates := g.Coordinates(winner)
	for _, beside := range []float64{own - step, own + step} {
		coordinates[d.Name] = value.Number(beside)
		if d.From <= beside && beside <= d.To && g.forbids(coordinates) {
			edges = append(edges, notes.OnEdge{Axis: d.Name, Largest: beside > own, Searched: true})
		}
	}
	return edges
}

// forbids reports whether the search may not try the point at some coordinates.
func (s *Study) forbids(coordinates map[string]any) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	round, err := s.locator().Round(coordinates)
	if err != nil {
		return false
	}
	var values []any
	for _, d := range round.Space {
		values = append(values, coordinates[d.Name])
	}
	return !round.Allowed(values)
}
