package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Importance returns each dimension's share of the variation of a model of the trials' ranks: its total Sobol index
// (by Jansen's estimator), scaled so that all add up to 1. A failure ranks last. skill is the share of the ranks'
// variance that the model predicts for a trial that it has not seen.
func Importance(space Space, trials []Trial) (shares []float64, skill float64) {
	const draws = 2000
	var all []observation
	for _, t := range trials {
		all = append(all, observation{space.units(t.Values), t.Loss})
	}
	all = subset(all)
	x := make([][]float64, len(all))
	ranks := make([]float64, len(all))
	for i, o := range all {
		x[i] = o.x
		for _, other := range all {
			ranks[i] += float64(byLoss(o, other))
		}
	}
	p := fitProcess(space, x, ranks, slices.Repeat([]float64{1}, len(space)))
	r := &Round{Space: space}
	rng := rand.New(rand.NewPCG(1, 1))
	shares = make([]float64, len(space))
	for range draws {
		a := r.draw(rng, nil, nil)
		b := r.draw(rng, nil, nil)
		here := p.mean(a)
		for i := range a {
			a[i], b[i] = b[i], a[i]
			shares[i] += math.Pow(p.mean(a)-here, 2)
			a[i], b[i] = b[i], a[i]
		}
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares, 1 - stat.Mean(p.leftOutErrors(), nil)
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
