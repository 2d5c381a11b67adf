package leastsq

import (
	"cmp"
	"slices"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// A Path tells apart the trajectories of runs that share their samples.
type Path struct {
	R, Gamma float64
	Method
	Optimized bool
}

// Path returns what fixes the run's iterates, beside its samples.
func (c *Config) Path() Path {
	path := Path{R: c.R, Gamma: c.Gamma, Method: c.Method, Optimized: c.needsOptimizer()}
	path.EMA = 0 // it only averages them
	return path
}

// A trajectory is a sequence of iterates, with the runs that average it.
type trajectory struct {
	gamma     float64
	iterate   []float64
	optimizer *optimizer // nil for plain steps
	move      []float64  // the gradient of a batch, where it is not applied at once
	laneMove  []float64  // with momentum in lockstep, its lane of the tile's move, which the velocity would not give back to the bit
	followers []*follower
	sums      []*blockSum // those that the present block must fill
}

// A follower is a run on its trajectory.
type follower struct {
	Run
	*timeline
	sum     *blockSum // shared by the trajectory's followers that average alike
	problem *start
	onTrunk bool // it takes the present block's sum from the trajectory
	over    bool
}

// A start is what the runs of one r have in common.
type start struct {
	iterate []float64
	risk    float64
	modes   []mode
}

func (s *simulation) newTrajectory(c *Config, from *start) *trajectory {
	t := &trajectory{gamma: c.Gamma, iterate: s.newIterate()}
	copy(t.iterate, from.iterate)
	if c.needsOptimizer() {
		t.optimizer = newOptimizer(c.Method, s.kernels, t.iterate)
	}
	if c.Lockstep && c.Momentum > 0 {
		t.laneMove = make([]float64, len(t.iterate))
	}
	if s.batch > int64(s.block) || s.batch > 1 && t.optimizer != nil {
		t.move = kernel.Aligned[float64](len(t.iterate))
	}
	return t
}

func (s *simulation) follow(t *trajectory, run Run, from *start) *follower {
	f := &follower{Run: run, timeline: run.Config.newTimeline(len(t.iterate), from.risk), problem: from}
	if i := slices.IndexFunc(t.followers, func(other *follower) bool { return other.sum.keep == f.keep() }); i >= 0 {
		f.sum = t.followers[i].sum
	} else {
		f.sum = newBlockSum(f.keep(), len(t.iterate), len(s.shape))
	}
	if f.EMA > 0 {
		s.kernels.Axpy(f.open[0].sum, t.iterate, f.EMA) // the sum is the moving average times its horizon
	}
	t.followers = append(t.followers, f)
	return f
}

// want has the present block fill a sum.
func (t *trajectory) want(sum *blockSum, steps int) {
	if slices.Contains(t.sums, sum) {
		return
	}
	sum.begin(steps)
	if sum.keep == 1 {
		t.sums = slices.Insert(t.sums, 0, sum)
	} else {
		t.sums = append(t.sums, sum)
	}
}

// copyFrom makes a trajectory go on from where another is, without touching that.
func (t *trajectory) copyFrom(other *trajectory) {
	t.gamma, t.move = other.gamma, other.move
	copy(t.iterate, other.iterate)
	if other.optimizer == nil {
		t.optimizer = nil
		return
	}
	own := *other.optimizer
	if t.optimizer != nil {
		own.velocity = t.optimizer.velocity
	} else {
		own.velocity = kernel.Aligned[float64](len(t.iterate))
	}
	copy(own.velocity, other.optimizer.velocity)
	t.optimizer = &own
}

// step takes steps from..to−1 of the block, and fills the trajectory's sums.
func (s *simulation) step(t *trajectory, from, to int) {
	gammas := s.gammas[:to-from]
	for k, factor := range s.shape[from:to] {
		gammas[k] = t.gamma * factor
	}
	switch b := int(s.batch); {
	case b == 1 && t.optimizer == nil:
		s.model.step(t.iterate, from, gammas, t.sums)
	case b == 1:
		s.optimize(t.optimizer, t.iterate, from, gammas, t.sums)
	case t.optimizer == nil:
		for k, gamma := range gammas {
			s.descend(t.iterate, t.iterate, (from+k)*b, (from+k+1)*b, gamma/float64(b))
			addIterate(s.kernels, t.sums, t.iterate, len(gammas)-1-k)
		}
	default:
		for k, gamma := range gammas {
			clear(t.move)
			s.descend(t.move, t.iterate, (from+k)*b, (from+k+1)*b, 1)
			t.optimizer.step(t.iterate, t.move, -1/float64(b), gamma, t.sums, len(gammas)-1-k)
		}
	}
}

// applyMove ends a step whose batch was longer than a block. The move is minus the mean gradient.
func (s *simulation) applyMove(t *trajectory) {
	gamma := t.gamma * s.shape[0]
	if t.optimizer != nil {
		t.optimizer.step(t.iterate, t.move, -1, gamma, t.sums, 0)
		return
	}
	s.kernels.Axpy(t.iterate, t.move, gamma)
	addIterate(s.kernels, t.sums, t.iterate, 0)
}

// flush keeps a run without noise out of subnormal numbers.
func (t *trajectory) flush() {
	flushAll(t.iterate)
	flushAll(t.laneMove)
	if t.optimizer != nil {
		flushAll(t.optimizer.velocity)
	}
	for _, f := range t.followers {
		if f.EMA > 0 && !f.over {
			flushAll(f.open[0].sum)
		}
	}
}

func flushAll(vector []float64) {
	for i, x := range vector {
		vector[i] = flush(x)
	}
}

// A reading is the gauge of a follower, where the iterate's own risk is known.
type reading struct {
	*simulation
	last, ema float64
}

func (r reading) lastRisk() float64 { return r.last }

func (r reading) meanRisk(w *window, length int64) float64 {
	mean := make([]float64, len(w.sum))
	r.kernels.Axpy(mean, w.sum, 1/cmp.Or(r.ema, float64(length)))
	return r.risk(mean)
}
