package leastsq

import "github.com/sweep/sweep/internal/numeric/kernel"

// An optimizer takes the steps of a run with momentum or weight decay.
type optimizer struct {
	Method
	kernels          *kernel.Set
	rule             kernel.Rule
	velocity, offset []float64
}

// needsOptimizer reports whether the run's steps must be taken one at a time.
// The kernel for single dense rows cannot weigh its iterates, as a moving average does.
func (c *Config) needsOptimizer() bool {
	return c.Momentum > 0 || c.WeightDecay > 0 || c.EMA > 0 && c.B == 1 && c.problem().dense()
}

// newOptimizer takes the iterate at the start, where the weights themselves are 0.
func newOptimizer(m Method, kernels *kernel.Set, start []float64) *optimizer {
	o := &optimizer{Method: m, kernels: kernels, velocity: kernel.Aligned[float64](len(start))}
	o.rule[kernel.Momentum] = m.Momentum
	o.rule[kernel.Decay] = m.WeightDecay
	if m.WeightDecay > 0 {
		o.offset = kernel.Aligned[float64](len(start))
		kernels.Axpy(o.offset, start, -1)
	}
	return o
}

func (o *optimizer) ruleFor(gamma float64) *[4]float64 {
	o.rule[kernel.OfVelocity] = gamma
	if o.Nesterov {
		o.rule[kernel.OfGradient] = gamma
		o.rule[kernel.OfVelocity] = gamma * o.Momentum
	}
	return (*[4]float64)(&o.rule)
}

// step moves w by the gradient scale·x, and adds it to sums of which so many steps are left to come.
func (o *optimizer) step(w, x []float64, scale, gamma float64, sums []*blockSum, left int) {
	o.kernels.Update(o.ruleFor(gamma), w, o.velocity, plainSum(sums), o.offset, x, scale)
	addIterate(o.kernels, fadingSums(sums), w, left)
}

func (r *rows) optimize(o *optimizer, w []float64, first int, gammas []float64, sums []*blockSum) {
	x, y := r.x[first:], r.y[first:]
	r.kernels.Fetch(x[:len(gammas)], y)
	for k, gamma := range gammas {
		o.step(w, x[k], r.kernels.Dot(w, x[k])-*y[k], gamma, sums, len(gammas)-1-k)
	}
}

// optimize lets each pass over u also measure it on the next sample.
func (s *signs) optimize(o *optimizer, u []float64, first int, gammas []float64, sums []*blockSum) {
	s.coef[0] = 0
	s.kernels.SignDots(u, s.bits[first:], s.stride, s.coef[:1], 1)
	dot := s.coef[0]
	plain := plainSum(sums)
	fading := fadingSums(sums)
	for k, gamma := range gammas {
		dot = s.kernels.SignUpdate(o.ruleFor(gamma), u, o.velocity, plain, o.offset, s.sigma,
			s.bits[first+k:], s.stride, dot-s.noise[first+k])
		addIterate(s.kernels, fading, u, len(gammas)-1-k)
	}
}
