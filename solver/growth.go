package solver

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// slack is how far two exponents may differ and still count as one.
const slack = 0.02

// smallCount is the size below which a whole number that changes shows no exponent.
const smallCount = 16.0

// Growth returns the exponent with which a quantity grows along the series, or false if it is no one power of X.
// A factor that is a power of log X is left out.
// Where the spec can be continued past the points that were run, it looks there, since a count
// that is rounded up hides its exponent while it is small.
func (s Series) Growth(quantity func(Values) float64) (exponent float64, ok bool) {
	return growthOver(s.farPoints(), quantity)
}

// farPoints returns the series at the largest values of X that resolve, or else the points that were run.
func (s Series) farPoints() []SeriesPoint {
	const wanted, fewest = 13, 5
	var points []SeriesPoint
	for halves := 36.0; len(points) < wanted; halves-- {
		x := math.Round(math.Pow(10, halves/2))
		if x < s.Points[0].X || halves < 0 {
			break
		}
		if params, ok := s.At(x); ok {
			points = append(points, SeriesPoint{x, params})
		}
	}
	if len(points) < fewest {
		return s.Points
	}
	slices.Reverse(points)
	return points
}

// growthOver fits an exponent, and checks it on the later half. A quantity that is always 0 has the exponent 0.
func growthOver(points []SeriesPoint, quantity func(Values) float64) (exponent float64, ok bool) {
	var logX, logY, weights []float64
	for _, p := range points {
		y := quantity(p.Params)
		// Rounding to a whole number blurs a small count most.
		weight := 1.0
		if y == math.Trunc(y) {
			weight = math.Pow(min(y, 1000)/1000, 2)
		}
		logX = append(logX, math.Log(p.X))
		logY = append(logY, math.Log(y))
		weights = append(weights, weight)
	}
	if slices.Min(logY) == slices.Max(logY) {
		return 0, true
	}
	if slices.Max(weights) < math.Pow(smallCount/1000, 2) {
		return 0, false
	}
	slope := func(from int) float64 {
		_, slope := stat.LinearRegression(logX[from:], logY[from:], scaledToCount(weights[from:]), false)
		return slope
	}
	exponent = slope(0)
	switch without, unexplained := withLogarithm(points, quantity); {
	case unexplained < logarithmicBend:
		return without, true
	case unexplained < smoothBend && math.Abs(without-exponent) > slack/2, stillTurning(points, quantity):
		return 0, false
	}
	return exponent, math.Abs(exponent-slope((len(points)-1)/2)) <= slack
}

// stillTurning reports whether a quantity's exponent changes smoothly, and has far to go if that change dies out as it has so far.
// So does that of 1/(n^0.04 + 30), in which the constant still leads at the largest n.
func stillTurning(points []SeriesPoint, quantity func(Values) float64) bool {
	const leftToGo = 0.002
	if _, unexplained := withLogarithm(points, quantity); unexplained < logarithmicBend || unexplained >= smoothBend {
		return false
	}
	var slopes [3]float64
	third := (len(points) - 1) / 3
	for k := range slopes {
		from, to := points[k*third], points[(k+1)*third]
		slopes[k] = math.Log(quantity(to.Params)/quantity(from.Params)) / math.Log(to.X/from.X)
	}
	earlier := math.Abs(slopes[1] - slopes[0])
	later := math.Abs(slopes[2] - slopes[1])
	return later*later > leftToGo*(earlier-later)
}

// A logarithm explains all but the first share of a quantity's bend away from a power, if that is due to one.
// Of any smooth bend it explains all but the second, and of rounding next to nothing.
const logarithmicBend, smoothBend = 0.002, 0.25

// withLogarithm fits X^exponent · (log X)^k, and returns the share of the bend that this leaves. That is 1 if there is no bend.
// Even near 10¹⁵ a logarithm would pass for X^0.03.
func withLogarithm(points []SeriesPoint, quantity func(Values) float64) (exponent, unexplained float64) {
	const fewest, visibleBend = 6, 1e-3
	if len(points) < fewest {
		return 0, 1
	}
	var logX, logLogX, logY []float64
	for _, p := range points {
		logX = append(logX, math.Log(p.X))
		logLogX = append(logLogX, math.Log(math.Log(p.X)))
		logY = append(logY, math.Log(quantity(p.Params)))
	}
	// What a line in log X leaves of each is then a multiple of the other.
	slopeOfY, bendOfY := straighten(logX, logY)
	slopeOfLog, bendOfLog := straighten(logX, logLogX)
	power := floats.Dot(bendOfY, bendOfLog) / floats.Dot(bendOfLog, bendOfLog)
	bend := floats.Norm(bendOfY, 2)
	if !(bend > visibleBend) {
		return 0, 1
	}
	floats.AddScaled(bendOfY, -power, bendOfLog)
	return slopeOfY - power*slopeOfLog, floats.Norm(bendOfY, 2) / bend
}

// straighten fits a line, and returns its slope and its residuals.
func straighten(x, y []float64) (slope float64, residuals []float64) {
	intercept, slope := stat.LinearRegression(x, y, nil, false)
	for i := range x {
		residuals = append(residuals, y[i]-intercept-slope*x[i])
	}
	return slope, residuals
}

// scaledToCount makes weights add up to their number, since gonum takes them for frequencies.
func scaledToCount(weights []float64) []float64 {
	mean := stat.Mean(weights, nil)
	scaled := make([]float64, len(weights))
	for i, weight := range weights {
		scaled[i] = weight / mean
	}
	return scaled
}

// A growth measures several quantities on the same points, and remembers whether each was a power.
type growth struct {
	points      []SeriesPoint
	failed      bool
	turning     bool // a quantity has not yet come to its exponent
	logarithmic bool // a quantity has a factor in log X
}

func (g *growth) of(quantity func(Values) float64) float64 {
	exponent, ok := growthOver(g.points, quantity)
	_, unexplained := withLogarithm(g.points, quantity)
	g.failed = g.failed || !ok
	g.turning = g.turning || stillTurning(g.points, quantity)
	g.logarithmic = g.logarithmic || unexplained < logarithmicBend
	return exponent
}

// creepsUp reports whether a parameter with no exponent still grows far out, as a logarithm does.
func (g *growth) creepsUp(name string) bool {
	return g.logarithmic && g.last().Float(name) > 1.02*g.points[0].Params.Float(name)
}

func (g *growth) ofParam(name string) float64 {
	return g.of(func(v Values) float64 { return v.Float(name) })
}

// last returns the parameters at the largest X.
func (g *growth) last() Values { return g.points[len(g.points)-1].Params }

// requireConstant fails unless each of the parameters has one value.
func (g *growth) requireConstant(names ...string) {
	for _, name := range names {
		differs := func(p SeriesPoint) bool { return p.Params[name] != g.last()[name] }
		g.failed = g.failed || slices.ContainsFunc(g.points, differs)
	}
}
