package notes

import (
	"fmt"
	"strings"

	"github.com/sweep/sweep/internal/value"
)

// The notes on a law that have no details.
const (
	FloorMayBeZero Fixed = "the floor cannot be told from zero"
	Bends          Fixed = "the residuals bend, so this form of law does not hold over the whole range, " +
		"and the intervals of its terms do not allow for that"
	FewPoints    Fixed = "there are few more points than terms, so the intervals are rough, and may be too narrow"
	WinnerMargin Fixed = "the interval allows for the scatter of the winners, and for their interpolation between the values that " +
		"were tried"
)

// LeftOut counts the points that a law has no numbers for.
type LeftOut struct {
	Points   int
	Diverged bool
}

func (l LeftOut) String() string {
	if l.Diverged {
		return value.Count(l.Points, "point") + " left out, since runs diverged or lack a number"
	}
	return value.Count(l.Points, "point") + " left out, since a number is missing"
}

// NoDecay says that a variable's exponent may be zero or negative.
type NoDecay struct{ X string }

func (n NoDecay) String() string {
	return fmt.Sprintf("the term of %s may not fall at all, and then cannot be told from the floor", n.X)
}

// FloorOrExponent says that the two trade off.
type FloorOrExponent struct{ X string }

func (f FloorOrExponent) String() string {
	return fmt.Sprintf(
		"a lower floor with a much smaller exponent of %s fits about as well; a wider range of %[1]s would tell them apart",
		f.X,
	)
}

// Entangled names variables whose logarithms nearly follow from each other.
type Entangled []string

func (e Entangled) String() string {
	return strings.Join(e, " and ") + " move together, so their terms can stand in for each other; add points that vary one alone"
}

// Deciders names the points on which an exponent hangs.
type Deciders struct {
	X      []string
	Points [][]float64
}

func (d Deciders) String() string {
	const named = 4
	var places []string
	for _, point := range d.Points[:min(named, len(d.Points))] {
		var pairs []string
		for k, x := range point {
			pairs = append(pairs, d.X[k]+" = "+value.ShortExponent(fmt.Sprintf("%.4g", x)))
		}
		places = append(places, strings.Join(pairs, ", "))
	}
	if len(d.Points) > named {
		places = append(places, fmt.Sprintf("and %d more", len(d.Points)-named))
	}
	return "a few points decide it: an exponent moves by more than a tenth without any one of (" + strings.Join(places, "), (") + ")"
}

// FarOutside says that a prediction is an extrapolation.
type FarOutside struct {
	X      string
	Factor float64
}

func (f FarOutside) String() string {
	return fmt.Sprintf("this %s lies far outside the data, by a factor of %s, so a turn in between would not show",
		f.X, value.ShortExponent(fmt.Sprintf("%.3g", f.Factor)))
}

// Forecast says how well each form, fitted without the largest points, predicted them. The one with the most say comes first.
type Forecast []struct {
	Shape      string
	Error, Say float64
}

func (f Forecast) String() string {
	if len(f) == 0 {
		return "there are too few points to refit without the largest, so nothing tests a prediction, and it has no interval"
	}
	var errors []string
	for _, trial := range f {
		errors = append(errors, fmt.Sprintf("%s by %.2g%%", trial.Shape, 100*trial.Error))
	}
	return fmt.Sprintf("refitted without the largest points, the forms miss them: %s; a prediction would be %.0f%% that of the %s form",
		strings.Join(errors, ", "), 100*f[0].Say, f[0].Shape)
}

// How a frontier was found.
const (
	FromIsoFLOP  Fixed = "from a parabola in the logarithm of the size, among the runs of each budget"
	FromEnvelope Fixed = "from the lower envelope of the sizes' curves, with a parabola in the logarithm of the size"
	NoFrontier   Fixed = "no fit: it needs three budgets at which the best size lies between two others; add sizes or budgets, " +
		"or follow the curves, with step in the budget or a counter in --x"
)

// Budgets counts those of a frontier.
type Budgets struct{ Used, OnEdge int }

func (b Budgets) String() string {
	text := "fitted at " + value.Count(b.Used, "budget")
	if b.OnEdge > 0 {
		text += fmt.Sprintf("; at %d more, the best size is the least or the largest that was tried", b.OnEdge)
	}
	return text
}

// NoCrossing counts the points at which a winner is not known, since it lies beyond the values that were tried.
type NoCrossing struct {
	Points int
	Name   string
}

func (n NoCrossing) String() string {
	return fmt.Sprintf("%s left out, since the best %s lies at or beyond the last value that was tried; add values there",
		value.Count(n.Points, "point"), n.Name)
}

// MixedSettings names the axes that differ between runs at one point of a law.
type MixedSettings []string

func (m MixedSettings) String() string {
	return "runs at one point differ in " + value.SomeOf(
		m,
	) + ", so one law may hold for none of them, whatever its intervals; --by splits them, and --best-over takes the best"
}

// Untuned names what a search chose together with a law's variables.
type Untuned []string

func (u Untuned) String() string {
	return "the search has not tuned " + strings.Join(u,
		", ") + " at each point, so the law is not that of the best settings, whatever its intervals"
}
