// Package equivalent gives the deterministic equivalents of random matrix theory for least squares: the risk that
// ridge and SGD have, to leading order, on n random samples and with M random features.
package equivalent

import (
	"math"
	"math/cmplx"
)

// A Mode stands for Weight directions with the eigenvalue Sigma. Risk is their sum of σ·w*².
type Mode struct{ Sigma, Weight, Risk float64 }

// A Problem is a population, and how much of it a learner sees.
type Problem struct {
	Modes    []Mode
	Noise    float64 // the labels' standard deviation
	Samples  float64 // +Inf if each is fresh
	Features float64 // +Inf without a sketch
}

// A point holds the sums over the modes at one penalty λ. The samples raise it to κ, and the features raise that to k:
//
//	λ = κ·(1 − df/n)        κ = k·(1 − df/M)        df = Σ σ/(σ + k)
type point struct {
	lambda, kappa, k complex128
	df, dfFall       complex128 // and Σ σ/(σ + k)²
	bias, biasFall   complex128 // Σ p/(σ + k) and Σ p/(σ + k)²
	biasLost         complex128 // Σ p/σ − bias, whose differences keep their digits where k is small
}

func scaled(z complex128, x float64) complex128 { return complex(real(z)*x, imag(z)*x) }

func inverse(z complex128) complex128 {
	return scaled(cmplx.Conj(z), 1/(real(z)*real(z)+imag(z)*imag(z)))
}

// size is within a factor of √2 of the modulus.
func size(z complex128) float64 { return math.Abs(real(z)) + math.Abs(imag(z)) }

// at returns the point at which the population is penalised by k.
func (p *Problem) at(k complex128) point {
	q := point{k: k}
	for _, m := range p.Modes {
		resolvent := inverse(complex(m.Sigma, 0) + k)
		square := resolvent * resolvent
		q.df += scaled(resolvent, m.Weight*m.Sigma)
		q.dfFall += scaled(square, m.Weight*m.Sigma)
		q.bias += scaled(resolvent, m.Risk)
		q.biasFall += scaled(square, m.Risk)
		q.biasLost += scaled(resolvent, m.Risk/max(m.Sigma, 1e-150))
	}
	q.biasLost *= k
	q.kappa = k * (1 - scaled(q.df, 1/p.Features))
	q.lambda = q.kappa * (1 - scaled(q.df, 1/p.Samples))
	return q
}

// rise returns dλ/dk.
func (p *Problem) rise(q *point) complex128 {
	ofKappa := 1 - scaled(q.df-q.k*q.dfFall, 1/p.Features)
	return ofKappa*(1-scaled(q.df, 1/p.Samples)) + scaled(q.kappa*q.dfFall, 1/p.Samples)
}

// settled gives a point its exact λ, and takes κ from whichever equation cancels less.
func (p *Problem) settled(q point, lambda complex128) point {
	q.lambda = lambda
	if p.Features < p.Samples {
		q.kappa = lambda / (1 - scaled(q.df, 1/p.Samples))
	}
	return q
}

// solveNear finds a point by Newton's method from a neighbour, and so stays on its branch.
func (p *Problem) solveNear(q point, lambda complex128) point {
	for range 50 {
		step := (lambda - q.lambda) / p.rise(&q)
		q = p.at(q.k + step)
		if size(step) < 1e-8*size(q.k) {
			break
		}
	}
	return p.settled(q, lambda)
}

// solveAlong returns the points at penalties that lie close together, off the real axis. It works from the last.
func (p *Problem) solveAlong(lambdas []complex128) []point {
	last := lambdas[len(lambdas)-1]
	q := p.at(scaled(last, 1024))
	for factor := 512.0; factor > 1; factor /= 2 {
		q = p.solveNear(q, scaled(last, factor))
	}
	points := make([]point, len(lambdas))
	for i := len(lambdas) - 1; i >= 0; i-- {
		q = p.solveNear(q, lambdas[i])
		points[i] = q
	}
	return points
}

// solveReal returns the point at a penalty that is not negative.
func (p *Problem) solveReal(lambda float64) point {
	lambda = max(lambda, 1e-70)
	low := math.Log(lambda)
	high := math.Log(4 * (lambda + p.trace()))
	var q point
	for high-low > 1e-11 {
		middle := (low + high) / 2
		q = p.at(complex(math.Exp(middle), 0))
		if real(q.df) < min(p.Samples, p.Features) && real(q.lambda) > lambda {
			high = middle
		} else {
			low = middle
		}
	}
	return p.settled(q, complex(lambda, 0))
}

func (p *Problem) trace() (sum float64) {
	for _, m := range p.Modes {
		sum += m.Weight * m.Sigma
	}
	return sum
}

// edge returns a number just above the largest eigenvalue of the samples' covariance.
func (p *Problem) edge() float64 {
	top := 0.0
	for _, m := range p.Modes {
		top = max(top, m.Sigma)
	}
	edge := math.Inf(1)
	for gap := 1e-3; gap < 1e6; gap *= 2 {
		edge = min(edge, -real(p.at(complex(-top*(1+gap), 0)).lambda))
	}
	return edge
}

func (q point) conjugate() point {
	c := cmplx.Conj
	return point{c(q.lambda), c(q.kappa), c(q.k), c(q.df), c(q.dfFall), c(q.bias), c(q.biasFall), c(q.biasLost)}
}

// residual returns the mean product of a label with its residual under ridge, on the training set.
func (p *Problem) residual(q *point) complex128 {
	return q.lambda / q.kappa * (complex(p.Noise*p.Noise, 0) + q.k*q.bias)
}

// scatter returns what chance adds to E (ŵ₁ − w*)ᵀΣ(ŵ₂ − w*), for the ridge estimators of two points on one training set.
// The rest of that product is Σ p·k₁k₂/((σ + k₁)(σ + k₂)).
func (p *Problem) scatter(a, b *point) complex128 {
	// Each sum over the modes of a product of two resolvents is a divided difference.
	dfFall := (a.dfFall + b.dfFall) / 2
	biasFall := (a.biasFall + b.biasFall) / 2
	if gap := b.k - a.k; size(gap) > 1e-5*size(a.k) {
		perGap := inverse(gap)
		dfFall = (a.df - b.df) * perGap
		biasFall = (a.bias - b.bias) * perGap
		if size(a.biasLost)+size(b.biasLost) < size(a.bias)+size(b.bias) {
			biasFall = (b.biasLost - a.biasLost) * perGap
		}
	}
	byFeatures := inverse(1 - scaled(a.df-b.k*dfFall, 1/p.Features))
	blur := scaled(a.k*b.k*dfFall*(a.bias-b.k*biasFall)*byFeatures, 1/p.Features)
	ofSamples := scaled(a.df-b.kappa*dfFall*byFeatures, 1/p.Samples)
	return blur + (a.k*b.k*biasFall+blur+complex(p.Noise*p.Noise, 0))*ofSamples*inverse(1-ofSamples)
}

// Ridge returns the excess risk of ridge regression.
func (p *Problem) Ridge(lambda float64) float64 {
	q := p.solveReal(lambda)
	return real(q.k*q.k*q.biasFall+p.scatter(&q, &q)) / 2
}

// Granularity returns the shares by which one sample and one feature move the risk of ridge.
// An equivalent takes both for continuous, and its error is of that order.
func (p *Problem) Granularity(lambda float64) (ofSample, ofFeature float64) {
	risk := p.Ridge(lambda)
	change := func(samples, features float64) float64 {
		other := Problem{p.Modes, p.Noise, p.Samples + samples, p.Features + features}
		if risk < 1e-100 || other.Samples == p.Samples && other.Features == p.Features {
			return 0
		}
		return math.Abs(math.Log(other.Ridge(lambda) / risk))
	}
	return max(change(-1, 0), change(1, 0)), max(change(0, -1), change(0, 1))
}
