package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Importance returns each dimension's share of the variation of a model of the trials' values: its total Sobol index
// (by Jansen's estimator), scaled so that all add up to 1.
//
// doubt is the share of that variation which the trials leave open: the larger of the model's own uncertainty over the space,
// and its error on each trial when that is left out, where a trial weighs as much as the part of the space that is nearest to it.
func Importance(space Space, trials []Trial) (shares []float64, doubt float64) {
	const draws = 2000
	x, y := spreadOut(space, trials)
	p := fitProcess(space, x, y, slices.Repeat([]float64{1}, len(space)), nil)

	r := &Round{Space: space}
	rng := rand.New(rand.NewPCG(1, 1))
	misses := p.leftOutErrors()
	shares = make([]float64, len(space))
	means := make([]float64, draws)
	var uncertain, missed float64
	for k := range means {
		a := r.draw(rng, nil, nil)
		b := r.draw(rng, nil, nil)
		here, deviation := p.predict(a)
		means[k] = here
		uncertain += deviation * deviation / draws
		missed += misses[floats.MaxIdx(p.covariances(a))] / draws
		for i := range a {
			a[i], b[i] = b[i], a[i]
			shares[i] += math.Pow(p.mean(a)-here, 2)
			a[i], b[i] = b[i], a[i]
		}
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares, max(uncertain, missed/2) / stat.Variance(means, nil)
}

// spreadOut returns as many trials as a model takes, each as far as can be from those before it.
func spreadOut(space Space, trials []Trial) (x [][]float64, y []float64) {
	places := make([][]float64, len(trials))
	for i, t := range trials {
		places[i] = space.units(t.Values)
	}
	distances := slices.Repeat([]float64{math.Inf(1)}, len(trials))
	for range min(len(trials), 2*mostPoints) {
		next := floats.MaxIdx(distances)
		x = append(x, places[next])
		y = append(y, trials[next].Loss)
		for i, place := range places {
			distances[i] = min(distances[i], floats.Distance(place, places[next], 2))
		}
		distances[next] = -1
	}
	return x, y
}

// leftOutErrors returns the squared error at each point when it is left out, which is (α_i / K⁻¹_ii)².
func (p *process) leftOutErrors() []float64 {
	errors := make([]float64, len(p.x))
	for i := range errors {
		column := make([]float64, len(p.x))
		column[i] = 1
		p.forward(column)
		errors[i] = math.Pow(p.alpha[i]/floats.Dot(column, column), 2)
	}
	return errors
}

// MostDoubt is that above which shares are not to be believed.
const MostDoubt = 0.2
