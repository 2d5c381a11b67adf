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
		"and the intervals do not allow for that"
	FewPoints    Fixed = "there are few more points than terms, so the intervals are rough, and may be too narrow"
	WinnerMargin Fixed = "the interval allows for the scatter of the winners, and for the gaps between the values that were tried"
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
	return fmt.Sprintf("this %s lies far outside the data, by a factor of %s; the interval holds only if the law's form does",
		f.X, value.ShortExponent(fmt.Sprintf("%.3g", f.Factor)))
}

// Forecast says how well a fit without the largest points predicts them. Its errors are relative.
type Forecast struct {
	Points                 int
	Typical, Worst, Within float64
}

func (f Forecast) String() string {
	if f.Points == 0 {
		return "there are too few points to refit without the largest, so nothing tests an extrapolation"
	}
	return fmt.Sprintf(
		"refitted without the largest %s, it predicts them to %.2g%% on average and %.2g%% at worst, and the others to %.2g%%",
		value.Count(f.Points, "point"),
		100*f.Typical,
		100*f.Worst,
		100*f.Within,
	)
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
