package leastsq

import "github.com/sweep/sweep/internal/kernel"

// An optimizer takes the steps of a run with momentum, weight decay or a moving average.
type optimizer struct {
	Method
	kernels          *kernel.Set
	rule             kernel.Rule
	velocity, offset []float64
}

// needsOptimizer reports whether the run's steps are more than plain ones of some size.
func (m Method) needsOptimizer() bool { return m.Momentum > 0 || m.WeightDecay > 0 || m.EMA > 0 }

// newOptimizer takes the iterate at the start, where the weights themselves are 0.
func newOptimizer(m Method, kernels *kernel.Set, start []float64) *optimizer {
	o := &optimizer{Method: m, kernels: kernels, velocity: kernel.Aligned[float64](len(start))}
	o.rule[kernel.Momentum], o.rule[kernel.Decay], o.rule[kernel.Keep] = m.Momentum, m.WeightDecay, 1
	if m.EMA > 0 {
		o.rule[kernel.Keep] = 1 - 1/m.EMA
	}
	if m.WeightDecay > 0 {
		o.offset = kernel.Aligned[float64](len(start))
		kernels.Axpy(o.offset, start, -1)
	}
	return o
}

func (o *optimizer) ruleFor(gamma float64) *[5]float64 {
	o.rule[kernel.OfVelocity] = gamma
	if o.Nesterov {
		o.rule[kernel.OfGradient], o.rule[kernel.OfVelocity] = gamma, gamma*o.Momentum
	}
	return (*[5]float64)(&o.rule)
}

// step moves w by the gradient scale·x, and adds it to sum unless that is nil.
func (o *optimizer) step(w, sum, x []float64, scale, gamma float64) {
	o.kernels.Update(o.ruleFor(gamma), w, o.velocity, sum, o.offset, x, scale)
}

func (r *rows) optimize(o *optimizer, gammas, sum []float64) {
	r.kernels.Fetch(r.x[:len(gammas)], r.y)
	for k, gamma := range gammas {
		o.step(r.w, sum, r.x[k], r.kernels.Dot(r.w, r.x[k])-*r.y[k], gamma)
	}
}

// optimize lets each pass over u also measure it on the next sample.
func (s *signs) optimize(o *optimizer, gammas, sum []float64) {
	s.coef[0] = 0
	s.kernels.SignDots(s.u, s.bits, s.stride, s.coef[:1], 1)
	dot := s.coef[0]
	for k, gamma := range gammas {
		dot = s.kernels.SignUpdate(o.ruleFor(gamma), s.u, o.velocity, sum, o.offset, s.sigma, s.bits[k:], s.stride, dot-s.noise[k])
	}
}
