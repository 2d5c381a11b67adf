package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sweep/sweep/internal/value"
)

// A Vertex is the best point of a profile, between the values that were tried.
type Vertex struct {
	X, Y   float64
	Doubt  float64 // of log X
	Inside bool    // values on both sides of it were tried, and gave a number
}

// Interpolate finds the optimum of y over positive and ascending x, by a parabola in log x through the best point, its two
// neighbours, and any other within a factor of 3. It takes y or log y, whichever then fits one more point better.
// A y that is NaN is a value at which the runs diverged.
func Interpolate(x, y []float64, maximize bool) Vertex {
	sign := value.Sign(maximize)
	best := 0
	for i := range y {
		if sign*y[i] < sign*y[best] || math.IsNaN(y[best]) {
			best = i
		}
	}
	distance := func(i int) float64 { return math.Log(x[i] / x[best]) }
	from := max(0, best-1)
	to := min(len(x)-1, best+1)
	v := Vertex{X: x[best], Y: y[best], Doubt: max(-distance(from), distance(to)) / 2}
	if from == best || to == best || math.IsNaN(y[from]+y[to]) {
		return v
	}
	v.Inside = true
	if 2*v.Doubt > math.Log(20) {
		return v // no parabola spans such a gap
	}
	usable := func(i int) bool { return i >= 0 && i < len(x) && !math.IsNaN(y[i]) }
	for usable(from-1) && usable(to+1) && max(-distance(from-1), distance(to+1)) < math.Log(3) {
		from--
		to++
	}
	wideFrom, wideTo := from, to
	if usable(from-1) && (!usable(to+1) || sign*y[from-1] < sign*y[to+1]) {
		wideFrom--
	} else if usable(to + 1) {
		wideTo++
	}
	var places []float64
	for i := range x {
		places = append(places, distance(i))
	}
	least := math.Inf(1)
	for _, scale := range [][2]func(float64) float64{{func(y float64) float64 { return y }, nil}, {math.Log, math.Exp}} {
		var heights []float64
		for _, each := range y {
			heights = append(heights, sign*scale[0](each))
		}
		place, height := parabola(places[from:to+1], heights[from:to+1])
		other, _ := parabola(places[wideFrom:wideTo+1], heights[wideFrom:wideTo+1])
		if doubt := math.Abs(other - place); doubt < least && place > places[from] && place < places[to] {
			least = doubt
			v.X = x[best] * math.Exp(place)
			v.Y = sign * height
			if scale[1] != nil {
				v.Y = scale[1](v.Y)
			}
		}
	}
	if wideTo-wideFrom > to-from {
		v.Doubt = min(v.Doubt, least)
	}
	return v
}

// parabola returns the lowest point of the one that fits best, or NaN if it has none.
func parabola(x, y []float64) (place, height float64) {
	design := mat.NewDense(len(x), 3, nil)
	for i, each := range x {
		design.SetRow(i, []float64{1, each, each * each})
	}
	var c mat.VecDense
	if floats.HasNaN(y) || c.SolveVec(design, mat.NewVecDense(len(y), slices.Clone(y))) != nil || !(c.AtVec(2) > 0) {
		return math.NaN(), math.NaN()
	}
	place = -c.AtVec(1) / (2 * c.AtVec(2))
	return place, c.AtVec(0) + c.AtVec(1)*place/2
}

// LargestWithin finds the largest x whose y is within a share of the best, between the two values that straddle it.
func LargestWithin(x, y []float64, share float64, maximize bool) Vertex {
	sign := value.Sign(maximize)
	limit := math.Inf(1)
	for _, each := range y {
		if !math.IsNaN(each) {
			limit = min(limit, sign*each+share*math.Abs(each))
		}
	}
	last := len(y) - 1
	for last > 0 && !(sign*y[last] <= limit) {
		last--
	}
	v := Vertex{X: x[last], Y: y[last]}
	if last == len(y)-1 {
		return v
	}
	gap := math.Log(x[last+1] / x[last])
	v.Inside = true
	v.Doubt = gap / 2
	straight := (limit - sign*y[last]) / (sign * (y[last+1] - y[last]))
	if along := math.Log(sign*limit/y[last]) / math.Log(y[last+1]/y[last]); along >= 0 && along <= 1 {
		v.X *= math.Exp(along * gap)
		v.Doubt = max(math.Abs(along-straight), along*(1-along)) * gap
	}
	return v
}
