package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"
)

// A process is a Gaussian process with the Matérn 5/2 kernel,
//
//	k(x, x') = signal · (1 + √5 ρ + 5ρ²/3) · exp(−√5 ρ),   ρ² = Σ (x_i − x'_i)² / length_i²,
//
// on values that have been standardised. Two unordered choices are at distance 1 if they differ.
type process struct {
	space Space
	x     [][]float64
	y     []float64 // standardised
	zero  float64   // on that scale

	theta         []float64 // the logarithms of the hyperparameters
	weights       []float64 // 1 / length², by dimension
	signal, noise float64   // variances
	evidence      float64   // the log density of the values as they were given, with that of the hyperparameters

	lower []float64 // the Cholesky factor of the covariance, by rows
	alpha []float64
	row   []float64 // scratch
}

const mostForTuning = 60

// The priors are normal in the logarithm of each hyperparameter.
const (
	lengthSpread = 1.0
	signalSpread = 2.0
	noiseCentre  = -8.0
	noiseSpread  = 4.0
	leastNoise   = 1e-9
)

func (p *process) gap(dimension int, a, b float64) float64 {
	if a != b && p.space[dimension].unordered() {
		return 1
	}
	return (a - b) * (a - b)
}

// matern returns the correlation at a squared distance, and its derivative with respect to that.
func matern(squared float64) (correlation, slope float64) {
	r := math.Sqrt(5 * squared)
	decay := math.Exp(-r)
	return (1 + r + r*r/3) * decay, -5.0 / 6 * (1 + r) * decay
}

func (p *process) squaredDistance(a, b []float64) (sum float64) {
	for i, w := range p.weights {
		sum += w * p.gap(i, a[i], b[i])
	}
	return sum
}

// fitProcess finds the most probable hyperparameters, unless theta gives them.
// widths holds the scale of each dimension that the points cover.
func fitProcess(space Space, x [][]float64, y, widths, theta []float64) *process {
	mean, deviation := stat.PopMeanStdDev(y, nil)
	if !(deviation > 0) {
		deviation = 1
	}
	p := &process{space: space, x: slices.Clip(x), y: make([]float64, len(y)), weights: make([]float64, len(space))}
	p.zero = -mean / deviation
	for i, v := range y {
		p.y[i] = (v - mean) / deviation
	}

	var cost float64
	whole := theta == nil && len(x) <= mostForTuning
	if theta == nil {
		theta, cost = p.share().tune(widths)
	}
	p.theta = theta
	p.set(theta)
	p.factor()
	if !whole {
		cost = floats.Dot(p.y, p.alpha) / 2
		for i := range p.x {
			cost += math.Log(p.lower[i*(i+3)/2])
		}
	}
	p.evidence = -cost - float64(len(y))*math.Log(deviation)
	return p
}

// share returns the process on an even share of its points. The hyperparameters are few, and that finds them at a fraction of the
// cubic cost.
func (p *process) share() *process {
	some := &process{space: p.space, weights: p.weights}
	count := min(len(p.x), mostForTuning)
	for k := range count {
		some.x = append(some.x, p.x[k*len(p.x)/count])
		some.y = append(some.y, p.y[k*len(p.x)/count])
	}
	return some
}

// tune returns the most probable hyperparameters, and their cost with that of the priors.
func (p *process) tune(widths []float64) (best []float64, least float64) {
	var centres, spreads []float64
	for _, width := range widths {
		// Longer scales are likelier in more dimensions, where points lie further apart.
		centres = append(centres, math.Log(0.35*width*math.Sqrt(float64(len(p.space)))))
		spreads = append(spreads, lengthSpread)
	}
	centres = append(centres, 0, noiseCentre)
	spreads = append(spreads, signalSpread, noiseSpread)

	best, least = centres, math.Inf(1)
	var at, gradient []float64
	var cost float64
	evaluate := func(theta []float64) {
		if slices.Equal(theta, at) {
			return
		}
		at = slices.Clone(theta)
		cost, gradient = p.cost(theta)
		for i := range theta {
			z := (theta[i] - centres[i]) / spreads[i]
			cost += z * z / 2
			gradient[i] += z / spreads[i]
		}
		if cost < least {
			best, least = at, cost
		}
	}
	start := slices.Clone(centres)
	start[len(start)-1] = -5
	// The best point that it has seen will do, however the optimiser ends.
	_, _ = optimize.Minimize(optimize.Problem{
		Func: func(theta []float64) float64 { evaluate(theta); return cost },
		Grad: func(into, theta []float64) { evaluate(theta); copy(into, gradient) },
	}, start, &optimize.Settings{FuncEvaluations: 50, GradientThreshold: 0.05}, &optimize.LBFGS{})
	return best, least
}

func (p *process) set(theta []float64) {
	for i := range p.weights {
		p.weights[i] = math.Exp(-2 * theta[i])
	}
	p.signal = math.Exp(theta[len(p.weights)])
	p.noise = math.Exp(theta[len(p.weights)+1]) + leastNoise*p.signal
}

// cost is the negative log marginal likelihood, with its gradient ½ tr((K⁻¹ − ααᵀ) ∂K).
func (p *process) cost(theta []float64) (cost float64, gradient []float64) {
	const hopeless = 1e10
	p.set(theta)
	n, dimensions := len(p.x), len(p.weights)
	covariance := mat.NewSymDense(n, nil)
	slopes := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i {
			correlation, slope := matern(p.squaredDistance(p.x[i], p.x[j]))
			covariance.SetSym(j, i, p.signal*correlation)
			slopes.SetSym(j, i, p.signal*slope)
		}
		covariance.SetSym(i, i, p.signal+p.noise)
	}
	gradient = make([]float64, len(theta))
	var cholesky mat.Cholesky
	var inverse mat.SymDense
	var alpha mat.VecDense
	y := mat.NewVecDense(n, p.y)
	if floats.Norm(theta, math.Inf(1)) > 40 || !cholesky.Factorize(covariance) ||
		cholesky.InverseTo(&inverse) != nil || cholesky.SolveVecTo(&alpha, y) != nil {
		return hopeless, gradient
	}
	for i := range n {
		for j := range i {
			weight := inverse.At(j, i) - alpha.AtVec(i)*alpha.AtVec(j)
			pull := -2 * weight * slopes.At(j, i)
			for k, w := range p.weights {
				gradient[k] += pull * w * p.gap(k, p.x[i][k], p.x[j][k])
			}
			gradient[dimensions] += weight * covariance.At(j, i)
		}
		weight := (inverse.At(i, i) - alpha.AtVec(i)*alpha.AtVec(i)) / 2
		gradient[dimensions] += weight * p.signal * (1 + leastNoise)
		gradient[dimensions+1] += weight * math.Exp(theta[dimensions+1])
	}
	return (mat.Dot(y, &alpha) + cholesky.LogDet()) / 2, gradient
}

// factor builds the Cholesky factor a row at a time, as believe goes on with it.
func (p *process) factor() {
	all := p.x
	p.x, p.lower = nil, nil
	for _, x := range all {
		p.extend(x)
	}
	p.alpha = slices.Clone(p.y)
	p.forward(p.alpha)
	for i := len(p.x) - 1; i >= 0; i-- {
		row := p.lower[i*(i+1)/2:][:i+1]
		p.alpha[i] /= row[i]
		floats.AddScaled(p.alpha[:i], -p.alpha[i], row[:i])
	}
}

func (p *process) extend(x []float64) {
	row := p.covariances(x)
	p.forward(row)
	p.lower = append(append(p.lower, row...), math.Sqrt(max(p.signal+p.noise-floats.Dot(row, row), p.noise)))
	p.x = append(p.x, x)
}

func (p *process) covariances(x []float64) []float64 {
	p.row = p.row[:0]
	for _, other := range p.x {
		correlation, _ := matern(p.squaredDistance(x, other))
		p.row = append(p.row, p.signal*correlation)
	}
	return p.row
}

// forward solves L v = b in place.
func (p *process) forward(b []float64) {
	for i := range b {
		row := p.lower[i*(i+1)/2:][:i+1]
		b[i] = (b[i] - floats.Dot(row[:i], b[:i])) / row[i]
	}
}

// believe takes the predicted value at x for measured. That leaves the mean as it is, and takes away the doubt there.
func (p *process) believe(x []float64) {
	p.extend(x)
	p.alpha = append(p.alpha, 0)
}

func (p *process) mean(x []float64) float64 { return floats.Dot(p.covariances(x), p.alpha) }

func (p *process) predict(x []float64) (mean, deviation float64) {
	mean = p.mean(x)
	p.forward(p.row)
	return mean, math.Sqrt(max(p.signal-floats.Dot(p.row, p.row), 1e-14*p.signal))
}
