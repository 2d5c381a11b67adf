package leastsq

import (
	"cmp"
	"context"

	"github.com/sweep/sweep/internal/kernel"
)

// A model is a problem with its current iterate. It holds one block of samples at a time.
type model interface {
	iterate() []float64
	risk(iterate []float64) float64
	// load makes the given samples the block.
	load(indices []uint64)
	// step takes one step for each sample of the block, and adds each iterate to sum unless it is nil.
	step(gammas, sum []float64)
	// optimize is step with an optimizer.
	optimize(o *optimizer, gammas, sum []float64)
	// descend adds −scale times the summed gradient of samples from..to−1 to dst, which may be the iterate.
	descend(dst []float64, from, to int, scale float64)
}

// simulation runs SGD on a model. It allocates nothing while it steps.
type simulation struct {
	*Config
	model
	kernels        *kernel.Set
	order          *order
	sizes          stepSizes
	indices        []uint64
	gammas         []float64
	move, gathered []float64
	optimizer      *optimizer // nil for plain steps
}

// Simulate runs SGD once.
func Simulate(ctx context.Context, c *Config, kernels *kernel.Set) (Outcome, error) {
	m, block, modes, err := newModel(ctx, c, kernels)
	if err != nil {
		return Outcome{}, err
	}
	width := len(m.iterate())
	s := newSimulation(c, m, kernels, block)
	work := int64(1 << 22) // coordinates between two looks at the risk
	if c.Data != nil {
		work += 16 * int64(width) * int64(width) // the risk costs a matrix product
	}
	outcome, err := c.run(ctx, s, width, max(1, max(64, work/int64(width))/c.B))
	if outcome.Metrics != nil {
		c.addBounds(outcome.Metrics, modes)
	}
	return outcome, err
}

func newModel(ctx context.Context, c *Config, kernels *kernel.Set) (m model, block int, modes []mode, err error) {
	// A short run needs no long block.
	fit := func(block int) int { return kernel.Pad(int(min(int64(block), c.B*c.T)), kernel.HashGroup) }
	switch {
	case c.Data != nil:
		spectrum, err := c.Data.Spectrum(ctx)
		if err != nil {
			return nil, 0, nil, err
		}
		for k, sigma := range spectrum.Values {
			modes = append(modes, mode{sigma, spectrum.Optimum[k], 1})
		}
		block = fit(maxBlock)
		return newDataRows(c, spectrum, kernels, block), block, modes, nil
	case c.Gaussian:
		block = int(max(1, min(int64(fit(64)), 2048/c.D)))
		return newGaussianRows(c, kernels, block), block, c.modes(), nil
	}
	block = fit(signBlock(c.D))
	return newSigns(c, kernels, block), block, c.modes(), nil
}

func newSimulation(c *Config, m model, kernels *kernel.Set, block int) *simulation {
	s := &simulation{
		Config: c, model: m, kernels: kernels, order: newOrder(c, kernels), sizes: c.stepSizes(float64(c.T)),
		indices: kernel.Aligned[uint64](kernel.Pad(block, kernel.HashGroup))[:block], gammas: make([]float64, block),
	}
	for i := range s.gammas {
		s.gammas[i] = c.Gamma
	}
	if c.needsOptimizer() {
		s.optimizer = newOptimizer(c.Method, kernels, m.iterate())
	}
	if c.B > int64(block) || c.B > 1 && s.optimizer != nil {
		s.move = kernel.Aligned[float64](len(m.iterate()))
	}
	if c.Checkpoints > 1 {
		s.gathered = kernel.Aligned[float64](len(m.iterate()))
	}
	return s
}

func (s *simulation) advance(ctx context.Context, from, steps int64, open []*window) error {
	var sum []float64
	if len(open) == 1 {
		sum = open[0].sum
	} else if len(open) > 1 {
		sum = s.gathered
		clear(sum)
	}
	if s.EMA > 0 && from == 0 {
		s.kernels.Axpy(sum, s.iterate(), s.EMA) // the sum is the moving average times its horizon
	}
	for t, end := from, from+steps; t < end; {
		if err := ctx.Err(); err != nil {
			return err
		}
		count := max(1, min(end-t, int64(len(s.indices))/s.B))
		if !s.sizes.constant() {
			for k := range count {
				s.gammas[k] = s.sizes.at(float64(t+k), float64(s.T-t-k))
			}
		}
		if s.B <= int64(len(s.indices)) {
			s.stepsInBlock(s.gammas[:count], sum)
		} else if err := s.stepAcrossBlocks(ctx, s.gammas[0], sum); err != nil {
			return err
		}
		t += count
	}
	if len(open) > 1 {
		for _, w := range open {
			s.kernels.Axpy(w.sum, sum, 1)
		}
	}
	if s.Data == nil && s.Noise == 0 {
		flushAll(s.iterate())
		if s.optimizer != nil {
			flushAll(s.optimizer.velocity)
			flushAll(sum)
		}
	}
	return nil
}

func flushAll(vector []float64) {
	for i, x := range vector {
		vector[i] = flush(x)
	}
}

func (s *simulation) loadNext(count int) {
	s.order.next(s.indices[:count])
	s.load(s.indices[:count])
}

func (s *simulation) stepsInBlock(gammas, sum []float64) {
	b := int(s.B)
	s.loadNext(b * len(gammas))
	switch {
	case b == 1 && s.optimizer == nil:
		s.step(gammas, sum)
	case b == 1:
		s.optimize(s.optimizer, gammas, sum)
	case s.optimizer == nil:
		for k, gamma := range gammas {
			s.descend(s.iterate(), k*b, (k+1)*b, gamma/float64(b))
			s.kernels.Axpy(sum, s.iterate(), 1)
		}
	default:
		for k, gamma := range gammas {
			clear(s.move)
			s.descend(s.move, k*b, (k+1)*b, 1)
			s.optimizer.step(s.iterate(), sum, s.move, -1/float64(b), gamma)
		}
	}
}

func (s *simulation) stepAcrossBlocks(ctx context.Context, gamma float64, sum []float64) error {
	scale := gamma / float64(s.B)
	if s.optimizer != nil {
		scale = 1 / float64(s.B)
	}
	clear(s.move)
	for left := s.B; left > 0; left -= int64(len(s.indices)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		count := int(min(left, int64(len(s.indices))))
		s.loadNext(count)
		s.descend(s.move, 0, count, scale)
	}
	if s.optimizer != nil {
		s.optimizer.step(s.iterate(), sum, s.move, -1, gamma)
		return nil
	}
	s.kernels.Axpy(s.iterate(), s.move, 1)
	s.kernels.Axpy(sum, s.iterate(), 1)
	return nil
}

func (s *simulation) lastRisk() float64 { return s.risk(s.iterate()) }

func (s *simulation) meanRisk(w *window, length int64) float64 {
	mean := make([]float64, len(w.sum))
	s.kernels.Axpy(mean, w.sum, 1/cmp.Or(s.EMA, float64(length)))
	return s.risk(mean)
}
