// Package notes holds what reports say beside their numbers. A note is a value with its details,
// and this package alone words it.
package notes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/value"
)

// A Note is one remark. Code that must know which, asks for its type.
type Note = fmt.Stringer

// Texts words some notes, each once.
func Texts(all []Note) (texts []string) {
	for _, note := range all {
		if text := note.String(); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// A Fixed note has no details.
type Fixed string

func (f Fixed) String() string { return string(f) }

// The notes without details.
const (
	DivergedRivals  Fixed = "settings with a diverged run did not compete"
	ForbiddenRivals Fixed = "trials that break a requirement of the search did not compete"
	BarredRivals    Fixed = "settings with too few finished seeds did not compete"
	WinnerFailed    Fixed = "the winner has no result for some of its seeds, and its mean is that of the rest"
	TwoWinners      Fixed = "each half of the seeds is measured on the trial that the other prefers, and they prefer different ones; " +
		"`report best` names one, with its own mean"
	Undecided Fixed = "a setting without a result may be better, so nothing is concluded; finish or retry its runs, " +
		"or leave it out with --where"
	NoWinner        Fixed = "no setting has a result"
	NoMean          Fixed = "a point with a diverged run has no mean, since that of the survivors is biased"
	NoBound         Fixed = "these runs record no bound"
	OneSeedPositive Fixed = "no interval: a mean is positive only through one seed"
	ChosenOnOneSeed Fixed = "with one seed, the best is chosen and measured on the same runs"
	SeedsDoNotMove  Fixed = "the seeds do not move the slope, so the interval is a point"
	FromScatter     Fixed = "the interval comes from the scatter of the points about the line"
	Pooled          Fixed = "runs with different settings share a value of x, and are averaged; --by splits them, " +
		"and --best-over takes the best"
	EndsDiverged    Fixed = "runs diverged beyond the last point of the fit, so its slope does not last"
	LimitUnknown    Fixed = "the limit of these settings is not known, and a slope over a finite range does not show it"
	ByChance        Fixed = "these sizes suffice to show the rate, but the interval of these seeds misses it; add seeds"
	WideInterval    Fixed = "the interval reaches beyond the tolerance; more seeds or a wider range would narrow it"
	TheoryNotFinite Fixed = "no theory: its expression is not finite here"
)

// FromSolver is a caveat in a solver's own words.
type FromSolver string

func (f FromSolver) String() string { return string(f) }

// Missing counts the runs that give no number.
type Missing struct {
	Runs  int
	State string // in which they ended, if that is the reason
	Name  string // that the runs lack although they are done, if that is the reason
}

func (m Missing) String() string {
	reason := "not finished yet"
	if m.State != "" {
		reason = m.State
	} else if m.Name != "" {
		reason = "no number for " + m.Name
	}
	return value.Count(m.Runs, "run") + " missing: " + reason
}

// NeverReached counts the runs that ended before a condition held.
type NeverReached struct {
	Runs int
	Name string
}

func (n NeverReached) String() string {
	return fmt.Sprintf("%s never came to %s, so their settings have no mean; run them longer, or choose an easier target",
		value.Count(n.Runs, "run"), n.Name)
}

// Lacking counts the settings that could not compete, since their runs do not report a metric.
type Lacking struct {
	Settings int
	Name     string
}

func (l Lacking) String() string {
	return fmt.Sprintf("%s did not compete, for want of a number for %s", value.Count(l.Settings, "setting"), l.Name)
}

// Untried says that a search has not looked beyond its winner, although its range goes on.
type Untried struct {
	Axis   string
	Larger bool
}

func (u Untried) String() string {
	beyond := "smaller"
	if u.Larger {
		beyond = "larger"
	}
	return fmt.Sprintf("no trial has a %s %s than the winner, though the range goes on, so it may not be the best; raise trials",
		beyond, u.Axis)
}

// OtherMetricDiverged counts the runs that are used although they are marked as diverged.
type OtherMetricDiverged struct{ Runs int }

func (o OtherMetricDiverged) String() string {
	return "another metric is not finite in " + value.Count(o.Runs, "run") + "; this one is, so it counts"
}

// Places are some values of x.
type Places struct {
	X      string
	Values []float64
}

func (p Places) spell() string {
	if len(p.Values) > 4 {
		return fmt.Sprintf("%d values of %s", len(p.Values), p.X)
	}
	var texts []string
	for _, x := range p.Values {
		texts = append(texts, value.JSON(x))
	}
	return p.X + " = " + strings.Join(texts, ", ")
}

// Diverged names the places that a fit left out, since runs diverged there.
type Diverged Places

func (d Diverged) String() string {
	return "runs diverged at " + Places(d).spell() + ": left out whole"
}

// Awaited names the places that a fit left out, since their best setting is not known yet.
type Awaited Places

func (a Awaited) String() string {
	return "settings have yet to run at " + Places(a).spell() + ": left out until they have"
}

// Repeated names the places that have several settings.
type Repeated Places

func (r Repeated) String() string {
	return "no fit: different settings share " + Places(r).spell() + ", so the points are no one curve"
}

// NotPositive names the places that have no logarithm.
type NotPositive Places

func (n NotPositive) String() string {
	return "not positive at " + Places(n).spell() + ", so no logarithm: left out"
}

// OnEdge says that the best value of an axis is the last that was tried in one direction.
type OnEdge struct {
	Axis     string
	Largest  bool
	Searched bool
	Unheard  bool   // the grid goes on, but has no results there
	At       Places // empty if there is no x
}

func (e OnEdge) String() string {
	side := "smallest"
	beyond := "smaller"
	where := ""
	if e.Largest {
		side, beyond = "largest", "larger"
	}
	if len(e.At.Values) > 0 {
		where = " at " + e.At.spell()
	}
	if e.Unheard {
		return fmt.Sprintf("the %s values of %s have no result%s, so the winner may not be the best", beyond, e.Axis, where)
	}
	if e.Searched {
		return fmt.Sprintf("the winner is on the edge of its range%s, with the %s %s, so it may not be the best; widen the range",
			where, side, e.Axis)
	}
	return fmt.Sprintf("the winner is on the edge of its grid%s, with the %s %s, so it may not be the best; add %s values",
		where, side, e.Axis, beyond)
}

// Unspent says that a search is not over.
type Unspent struct{ Tried, Budget int }

func (u Unspent) String() string {
	return fmt.Sprintf("the search has made %d of its %d trials", u.Tried, u.Budget)
}

// TooFewPoints says why there is no fit.
type TooFewPoints struct {
	X, Metric string
	Have      int
}

func (t TooFewPoints) String() string {
	return fmt.Sprintf("a fit needs three values of %s with %s, and has %d", t.X, t.Metric, t.Have)
}

// TooFewSeeds says why there is no interval.
type TooFewSeeds struct{ X string }

func (t TooFewSeeds) String() string { return "no interval: it needs three seeds at each " + t.X }

// TheoryChanges says that the points of one fit have different theories.
type TheoryChanges struct{ X string }

func (t TheoryChanges) String() string { return "no theory: its slope changes along " + t.X }

// Imprecise says that a sweep's precision was not reached.
type Imprecise struct{ Precision float64 }

func (i Imprecise) String() string {
	return fmt.Sprintf("the interval is wider than the precision of %v", i.Precision)
}

// Drifts says that the two halves of a fit have different slopes.
type Drifts struct{ X string }

func (d Drifts) String() string {
	return fmt.Sprintf("the local slope is drifting, so over this range the points are no one power of %s", d.X)
}

// OtherLimit says that the settings as they were run do not have the theory's slope in the end.
type OtherLimit struct{}

func (OtherLimit) String() string {
	return "the slope of these settings tends to the predicted one, which is not that of theory"
}

// LateSlope says that the fit over the largest values of x is not that of theory.
type LateSlope struct {
	X      string
	Points int
	Slope  float64
}

func (l LateSlope) String() string {
	return fmt.Sprintf("over the last %d values of %s the slope is %.3f, which is beyond the tolerance", l.Points, l.X, l.Slope)
}

// BeforeLimit says that the fit starts before the slope has come near its limit.
type BeforeLimit struct {
	X     string
	Tuned []string // over a grid
}

func (b BeforeLimit) String() string {
	if len(b.Tuned) > 0 {
		return fmt.Sprintf("the best settings reach the rate of theory, but %s is too small or the grid of %s too coarse to show it",
			b.X, strings.Join(b.Tuned, " and "))
	}
	return fmt.Sprintf("these settings reach the rate of theory, but %s is too small to show it", b.X)
}

// ExcludesTheory says that a slope is inconclusive although it is measured well.
type ExcludesTheory struct{}

func (ExcludesTheory) String() string {
	return "the interval excludes theory, but reaches within the tolerance"
}

// NoPredictor says that the report lacks a part of the solver's theory.
type NoPredictor struct{ Solver string }

func (n NoPredictor) String() string {
	return fmt.Sprintf("solver %s predicts its own limit, so only the program that has it can say that a slope agrees", n.Solver)
}

// MixedCode names the files that were edited between the runs of one sweep.
type MixedCode struct{ Files []string }

func (m MixedCode) String() string {
	return "An earlier release made these runs while " + value.SomeOf(m.Files) + " changed, and did not record what they read. " +
		"`sweep run` computes again those that are not current."
}

// NoneFeasible says why a search has no winner.
const NoneFeasible Fixed = "no trial meets what the search requires"

// Blocked counts the runs of an earlier stage that have no followers, since they have no result.
type Blocked struct {
	Earlier      string
	Pending, All int64
}

func (b Blocked) String() string {
	return fmt.Sprintf("The followers of %s of %s are blocked: %d are unfinished, and %d ended without a result.",
		value.Count(b.All, "run"), b.Earlier, b.Pending, b.All-b.Pending)
}
