// Package search proposes the trials of a hyperparameter search. It knows no database, and a
// proposal depends only on the seed, its own number and the trials that it is shown.
package search

import (
	"math"
	"slices"
	"strconv"

	"github.com/sweep/sweep/internal/value"
)

// A Dimension is one searched name. Inside the package each is the interval [0, 1].
type Dimension struct {
	Name string
	// A range has From < To. With Whole it holds only the whole numbers.
	From, To   float64
	Log, Whole bool
	Real       bool // a whole value is still given as a float
	// Choices replace the range. Unless they are Ordered, no two are nearer than any others.
	Choices []any
	Ordered bool
}

// A Space is the dimensions of a search.
type Space []Dimension

func (d Dimension) unordered() bool { return d.Choices != nil && !d.Ordered }

// ends returns those of a range on its scale. Whole numbers at the ends get as much room as their neighbours.
func (d Dimension) ends() (low, high float64) {
	low, high = d.From, d.To
	if d.Whole {
		low, high = low-0.5, high+0.5
	}
	if d.Log {
		return math.Log(low), math.Log(high)
	}
	return low, high
}

func (d Dimension) number(u float64) float64 {
	low, high := d.ends()
	x := low + float64(u*(high-low))
	if d.Log {
		x = math.Exp(x)
	}
	if d.Whole {
		x = math.Round(x)
	}
	return min(max(x, d.From), d.To)
}

func (d Dimension) place(x float64) float64 {
	if d.Log {
		x = math.Log(x)
	}
	low, high := d.ends()
	return (x - low) / (high - low)
}

func (d Dimension) choice(u float64) int {
	return min(int(u*float64(len(d.Choices))), len(d.Choices)-1)
}

// snap returns the nearest place that has a value of its own.
func (d Dimension) snap(u float64) float64 {
	u = min(max(u, 0), 1)
	switch {
	case d.Choices != nil:
		return (float64(d.choice(u)) + 0.5) / float64(len(d.Choices))
	case d.Whole:
		return d.place(d.number(u))
	}
	return u
}

// value rounds a number to about a millionth of its range, so that people can read it.
func (d Dimension) value(u float64) any {
	if d.Choices != nil {
		return d.Choices[d.choice(u)]
	}
	x := d.number(u)
	if !d.Whole {
		grain := 1e-6 * (d.To - d.From)
		if d.Log {
			grain = 1e-6 * x * math.Log(d.To/d.From)
		}
		digits := int(math.Floor(math.Log10(max(math.Abs(x), grain))) - math.Floor(math.Log10(grain)))
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', min(digits, 15), 64), 64)
		x = min(max(x, d.From), d.To)
	}
	if d.Real {
		return value.AsReal(value.Number(x))
	}
	return value.Number(x)
}

func (d Dimension) unit(v any) float64 {
	if d.Choices != nil {
		at := slices.IndexFunc(d.Choices, func(choice any) bool { return value.Compare(choice, v) == 0 })
		return (float64(at) + 0.5) / float64(len(d.Choices))
	}
	x, _ := value.Float(v)
	return d.place(x)
}

// Edge reports whether a value lies at an end of an ordered dimension, or for a range within a fiftieth of one, and at which.
func (d Dimension) Edge(v any) (onEdge, largest bool) {
	u := d.unit(v)
	if d.unordered() || d.Choices != nil && len(d.Choices) < 3 {
		return false, false
	}
	return u <= max(0.02, d.snap(0)) || u >= min(0.98, d.snap(1)), u > 0.5
}

func (s Space) values(x []float64) []any {
	values := make([]any, len(s))
	for i, d := range s {
		values[i] = d.value(x[i])
	}
	return values
}

func (s Space) units(values []any) []float64 {
	x := make([]float64, len(s))
	for i, d := range s {
		x[i] = d.unit(values[i])
	}
	return x
}

// Holds reports whether a value lies in the dimension.
func (d Dimension) Holds(v any) bool {
	if d.Choices != nil {
		return slices.ContainsFunc(d.Choices, func(choice any) bool { return value.Compare(choice, v) == 0 })
	}
	x, numeric := value.Float(v)
	return numeric && d.From <= x && x <= d.To && (!d.Whole || x == math.Trunc(x))
}
