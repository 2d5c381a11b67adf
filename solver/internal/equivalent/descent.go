package equivalent

import (
	"math"
	"math/cmplx"
)

// Steps are those of SGD at a constant step size, on batches that are drawn with replacement.
type Steps struct {
	Gamma, Count float64
	Batch        float64 // +Inf for full descent
	Kurtosis     float64 // E z⁴ − 2 of a coordinate
}

// A Descent gives the risks along a run. A mode with the eigenvalue x shrinks by 1 − h in each step, where h = γx,
// and a contour in h writes any power of that as a sum of ridge estimators.
type Descent struct {
	*Problem
	Steps
	accuracy Accuracy
	nodes    []node
	points   []point // at λ = −h/γ
	loss     []node  // the training loss after t steps is Re Σ weight·(1 − z)^t
}

// Descend returns nil if the run diverges.
func (p *Problem) Descend(s Steps, accuracy Accuracy) *Descent {
	largest := s.Gamma * p.edge()
	stable := 2 / (1 + max(0, s.Kurtosis)/s.Batch)
	if largest >= stable {
		return nil
	}
	d := &Descent{Problem: p, Steps: s, accuracy: accuracy, nodes: accuracy.contour(2*s.Count, (largest+stable)/2)}
	d.points = d.pointsAt(d.nodes, func(h complex128) complex128 { return h })
	if !math.IsInf(s.Batch, 1) && !d.findLoss(largest) {
		return nil
	}
	return d
}

func (d *Descent) pointsAt(nodes []node, hOf func(z complex128) complex128) []point {
	lambdas := make([]complex128, len(nodes))
	for i, n := range nodes {
		lambdas[i] = scaled(hOf(n.z), -1/d.Gamma)
	}
	return d.solveAlong(lambdas)
}

// findLoss solves the recursion by which the batches' noise, which is in proportion to the training loss, feeds that loss.
// It is a convolution, so its generating function is a quotient. A mode's second moment loses the share g = 2h − ch²
// in each step, and the two roots h of that lead back to the resolvent. It reports whether the loss stays bounded.
func (d *Descent) findLoss(largest float64) bool {
	c := max(1+d.Kurtosis/d.Batch, 1e-6)
	fastest := min(largest, 1/c)
	fastest *= 2 - c*fastest
	if fastest >= 2 || d.Load() >= 1 {
		return false
	}
	root := func(g complex128) complex128 { return cmplx.Sqrt(1 - scaled(g, c)) }
	near := func(g complex128) complex128 { return g / (1 + root(g)) }
	far := func(g complex128) complex128 { return scaled(1+root(g), 1/c) }
	d.loss = d.accuracy.contour(d.Count, (fastest+2)/2)
	nears := d.pointsAt(d.loss, near)
	fars := d.pointsAt(d.loss, far)
	for i, n := range d.loss {
		free := d.residual(&fars[i])/far(n.z) - d.residual(&nears[i])/near(n.z)
		feedback := scaled(near(n.z)*nears[i].df-far(n.z)*fars[i].df, 1/d.Batch)
		d.loss[i].weight *= free / (feedback - 2*root(n.z))
	}
	return true
}

// Load returns the share of the training loss that the batches' own noise keeps up.
func (d *Descent) Load() (load float64) {
	for i, n := range d.nodes {
		// The sum over the modes of f(h)·h is Re Σ weight·f(z)·(−df).
		load -= real(n.weight*d.points[i].df*d.gain(n.z)/(2-n.z)) / d.Batch
	}
	return load
}

// gain is the factor by which a mode's own error, through the fourth moment, raises the noise that it holds.
func (d *Descent) gain(h complex128) complex128 {
	return (2 - h) / (2 - scaled(h, 1+d.Kurtosis/d.Batch))
}

// Risk returns the excess risk of the mean of the tail iterates that follow the first ones.
func (d *Descent) Risk(first, tail float64) float64 {
	risk := d.fullRisk(first, tail)
	if d.loss != nil {
		risk += d.batchRisk(first, tail)
	}
	return risk
}

// fullRisk is that of full descent.
func (d *Descent) fullRisk(first, tail float64) float64 {
	var shares []complex128 // of each ridge estimator in the mean
	var points, mirrored []point
	for i, n := range d.nodes {
		if share := scaled(n.weight*n.power(first+1)*n.powers(tail)/n.z, 1/tail); share != 0 {
			shares = append(shares, share)
			points = append(points, d.points[i])
			mirrored = append(mirrored, d.points[i].conjugate())
		}
	}
	sum := 0.0
	for _, m := range d.Modes {
		unlearnt := 0.0 // summed before it is squared, since its terms cancel
		for i, share := range shares {
			unlearnt += real(share * points[i].k * inverse(complex(m.Sigma, 0)+points[i].k))
		}
		sum += m.Risk * unlearnt * unlearnt
	}
	for i, share := range shares {
		var row complex128
		for j, other := range shares[:i+1] {
			pair := other*d.scatter(&points[i], &points[j]) + cmplx.Conj(other)*d.scatter(&points[i], &mirrored[j])
			if j == i {
				pair /= 2
			}
			row += pair
		}
		sum += real(share * row)
	}
	return sum / 2
}

// batchRisk adds up the noise of every step, as far as it reaches the mean.
func (d *Descent) batchRisk(first, tail float64) float64 {
	ofLoss := make([]complex128, len(d.nodes))
	ofStart := make([]complex128, len(d.nodes))
	wholeTail := make([]complex128, len(d.nodes))
	for i, n := range d.nodes {
		q := &d.points[i]
		ofLoss[i] = -n.weight * d.gain(n.z) * q.kappa / q.lambda * q.df * n.z
		ofStart[i] = scaled(n.weight*d.gain(n.z)*n.z*q.k*q.bias, d.Kurtosis)
		wholeTail[i] = n.powers(tail)
	}
	sum := 0.0
	add := func(step, weight float64, reaching func(i int) complex128) {
		loss := 0.0
		for i := range d.loss {
			loss += real(d.loss[i].weight * d.loss[i].power(step))
		}
		for i := range d.nodes {
			if reach := reaching(i); reach != 0 {
				sum += weight * real(reach*reach*(scaled(ofLoss[i], max(loss, 0))+ofStart[i]*d.nodes[i].power(2*step)))
			}
		}
	}
	d.accuracy.eachStep(first, func(before, after, weight float64) {
		add(before, weight, func(i int) complex128 { return d.nodes[i].power(after+1) * wholeTail[i] })
	})
	d.accuracy.eachStep(tail, func(before, after, weight float64) {
		add(first+before, weight, func(i int) complex128 { return d.nodes[i].powers(after + 1) })
	})
	return sum / (2 * d.Batch * tail * tail)
}
