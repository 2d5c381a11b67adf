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
// neighbours, and any other within a factor of 3. It takes log y, unless y itself then fits one more point closely, and better.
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
	extra := -1
	if usable(from-1) && (!usable(to+1) || sign*y[from-1] < sign*y[to+1]) {
		extra = from - 1
	} else if usable(to + 1) {
		extra = to + 1
	}

	places := make([]float64, len(x))
	heights := make([]float64, len(x))
	logarithms := make([]float64, len(x))
	for i := range x {
		places[i] = distance(i)
		heights[i] = sign * y[i]
		logarithms[i] = sign * math.Log(y[i])
	}
	curve := fitParabola(places[from:to+1], logarithms[from:to+1])
	valueAt := func(place float64) float64 { return math.Exp(sign * curve.at(place)) }
	plain := fitParabola(places[from:to+1], heights[from:to+1])
	usePlain := math.IsNaN(curve.lowest())
	if !usePlain && extra >= 0 {
		const closely = 0.25 // of the rise to that point
		miss := math.Abs(plain.at(places[extra]) - heights[extra])
		usePlain = miss < math.Abs(valueAt(places[extra])-y[extra]) && miss < closely*(heights[extra]-heights[best])
	}
	if usePlain {
		curve = plain
		valueAt = func(place float64) float64 { return sign * plain.at(place) }
	} else {
		heights = logarithms
	}

	place := curve.lowest()
	if !(place > places[from] && place < places[to]) {
		return v
	}
	v.X = x[best] * math.Exp(place)
	v.Y = valueAt(place)
	if extra >= 0 {
		from, to = min(from, extra), max(to, extra)
		if doubt := math.Abs(fitParabola(places[from:to+1], heights[from:to+1]).lowest() - place); doubt < v.Doubt {
			v.Doubt = doubt
		}
	}
	return v
}

// A parabola holds the coefficients of 1, x and x².
type parabola [3]float64

// fitParabola returns the one that fits best. It is zero if a y is no finite number.
func fitParabola(x, y []float64) (p parabola) {
	design := mat.NewDense(len(x), 3, nil)
	for i, each := range x {
		design.SetRow(i, []float64{1, each, each * each})
	}
	if !value.Finite(floats.Sum(y)) || mat.NewVecDense(3, p[:]).SolveVec(design, mat.NewVecDense(len(y), slices.Clone(y))) != nil {
		return parabola{}
	}
	return p
}

func (p parabola) at(x float64) float64 { return p[0] + (p[1]+p[2]*x)*x }

// lowest returns NaN if there is no such place.
func (p parabola) lowest() float64 {
	if !(p[2] > 0) {
		return math.NaN()
	}
	return -p[1] / (2 * p[2])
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
