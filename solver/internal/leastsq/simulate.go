package leastsq

import (
	"context"
	"maps"
	"slices"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// A Run is one of some that are simulated together.
type Run struct {
	Config *Config
	Ctx    context.Context // ends this run alone
	Done   func(Outcome, error)
	Shelf  Shelf // may be nil
}

// A simulation runs SGD for runs that share their samples.
//
// No run's result depends on the others, to the bit. Trajectories advance by whole blocks, which lie at the same steps
// in every run. A run that needs something within a block, such as the start of its tail, takes a detour on a copy.
type simulation struct {
	model
	kernels      *kernel.Set
	order        *order
	sizes        stepSizes // of a run with gamma 1
	batch        int64
	block        int   // samples
	stride       int64 // the steps in a block
	look         int64 // the steps between two looks for divergence
	noiseless    bool
	done, total  int64 // steps
	trajectories []*trajectory
	copy         *trajectory // for detours
	lanes        *lanes      // nil unless the trajectories are in lockstep
	saver        saver

	indices       []uint64
	shape, gammas []float64 // for the steps of the block
}

// SimulateTogether calls each run's Done as soon as that run ends. The runs may differ in their [Path] and their averaging.
// They may differ in T if their step sizes do not depend on it, and in N if their samples are fresh.
func SimulateTogether(ctx context.Context, runs []Run, kernels *kernel.Set) {
	byStep := map[int64][]resumed{}
	for _, run := range runs {
		r := resume(run)
		byStep[r.Step] = append(byStep[r.Step], r)
	}
	for _, step := range slices.Backward(slices.Sorted(maps.Keys(byStep))) {
		s, err := newSimulation(ctx, byStep[step], kernels)
		if err != nil {
			for _, run := range byStep[step] {
				run.Done(Outcome{}, err)
			}
			continue
		}
		for len(s.trajectories) > 0 {
			s.advance(ctx)
		}
	}
}

func newSimulation(ctx context.Context, runs []resumed, kernels *kernel.Set) (*simulation, error) {
	c := runs[0].Config
	s := &simulation{
		kernels:   kernels,
		order:     newOrder(c, kernels),
		batch:     c.B,
		block:     c.problem().block(),
		noiseless: c.problem().noiseless(),
		done:      runs[0].Step,
	}
	for _, run := range runs {
		s.total = max(s.total, run.Config.T)
	}
	m, room, err := newModel(ctx, c, kernels, c.B*s.total)
	if err != nil {
		return nil, err
	}
	s.model = m
	s.indices = kernel.Aligned[uint64](kernel.Pad(room, kernel.HashGroup))[:room]
	s.stride = max(1, int64(s.block)/c.B)
	s.order.position = uint64(s.done * c.B)
	s.sizes = c.stepSizes(float64(s.total))
	s.sizes.gamma = 1
	s.shape = slices.Repeat([]float64{1}, int(min(s.stride, s.total)))
	s.gammas = make([]float64, len(s.shape))
	s.gather(runs)

	width := int64(len(s.trajectories[0].iterate))
	work := 1<<22 + c.problem().riskCost(width) // coordinates between two looks at the risk
	s.look = max(1, max(64, work/width)/c.B/s.stride) * s.stride
	if c.Lockstep && s.total >= s.stride {
		s.lanes = newLanes(s, c)
	}
	return s, nil
}

// gather puts each run on its trajectory.
func (s *simulation) gather(runs []resumed) {
	starts := map[float64]*start{}
	paths := map[Path]*trajectory{}
	for _, run := range runs {
		c := run.Config
		if starts[c.R] == nil {
			iterate := s.start(c)
			starts[c.R] = &start{iterate, s.risk(iterate), s.modes(c)}
		}
		t := paths[c.Path()]
		if t == nil {
			t = s.newTrajectory(c, starts[c.R])
			paths[c.Path()] = t
			s.trajectories = append(s.trajectories, t)
		}
		if f := s.follow(t, run.Run, starts[c.R]); run.Step > 0 {
			f.restore(t, run.State)
		}
	}
}

// advance takes all runs through one block.
func (s *simulation) advance(ctx context.Context) {
	steps := int(min(s.stride, s.total-s.done))
	end := s.done + s.stride
	if !s.sizes.constant() {
		for k := range int64(steps) {
			s.shape[k] = s.sizes.at(float64(s.done+k), float64(s.total-s.done-k))
		}
	}
	if s.batch <= int64(s.block) {
		s.loadNext(steps * int(s.batch))
	}
	s.eachFollower(func(t *trajectory, f *follower) {
		if f.onTrunk = f.next() >= end; !f.onTrunk {
			s.detour(t, f, end)
		}
	})
	if !s.dropEnded(ctx) {
		return
	}
	for _, t := range s.trajectories {
		t.sums = t.sums[:0]
	}
	s.eachFollower(func(t *trajectory, f *follower) {
		if f.onTrunk && len(f.open) > 0 {
			t.want(f.sum, steps)
		}
	})
	if !s.stepAll(ctx, steps) {
		return
	}
	s.done = end
	s.measure(steps)
	if s.dropEnded(ctx) && s.done%s.look == 0 {
		s.save()
	}
}

func (s *simulation) eachFollower(visit func(*trajectory, *follower)) {
	for _, t := range s.trajectories {
		for _, f := range t.followers {
			visit(t, f)
		}
	}
}

func (s *simulation) loadNext(count int) {
	s.order.next(s.indices[:count])
	s.load(s.indices[:count])
}

// stepAll takes every trajectory through the block. It reports false if all runs were ended meanwhile.
func (s *simulation) stepAll(ctx context.Context, steps int) bool {
	switch {
	case s.lanes != nil:
		s.lanes.reseat(s.trajectories)
		if s.batch <= int64(s.block) {
			s.lanes.prepare()
		}
		for left := s.batch; s.batch > int64(s.block) && left > 0; left -= int64(s.block) {
			if ctx.Err() != nil {
				return s.dropEnded(ctx)
			}
			s.loadNext(int(min(left, int64(s.block))))
			s.lanes.gather()
		}
		s.lanes.advance()
	case s.batch <= int64(s.block):
		for _, t := range s.trajectories {
			s.step(t, 0, steps)
		}
	default:
		return s.stepAcrossBlocks(ctx)
	}
	return true
}

func (s *simulation) stepAcrossBlocks(ctx context.Context) bool {
	for _, t := range s.trajectories {
		clear(t.move)
	}
	for left := s.batch; left > 0; left -= int64(s.block) {
		if !s.dropEnded(ctx) {
			return false
		}
		count := int(min(left, int64(s.block)))
		s.loadNext(count)
		for _, t := range s.trajectories {
			s.descend(t.move, t.iterate, 0, count, 1/float64(s.batch))
		}
	}
	for _, t := range s.trajectories {
		s.applyMove(t)
	}
	return true
}

// detour takes one run through the block on a copy of its trajectory, and stops wherever the run needs to.
func (s *simulation) detour(t *trajectory, f *follower, end int64) {
	s.lanes.fetch(t)
	if s.copy == nil {
		s.copy = &trajectory{iterate: s.newIterate()}
	}
	s.copy.copyFrom(t)
	for at := s.done; at < end && !f.over; {
		next := min(f.next(), end)
		s.copy.sums = s.copy.sums[:0]
		if len(f.open) > 0 {
			s.copy.want(f.sum, int(next-at))
		}
		s.step(s.copy, int(at-s.done), int(next-s.done))
		f.sum.addTo(s.kernels, f.open, int(next-at))
		if at = next; at < end {
			s.reach(f, at, s.risk(s.copy.iterate))
		}
	}
}

// measure adds the block to the windows, and lets each run see its end if that is due.
func (s *simulation) measure(steps int) {
	looks := s.done%s.look == 0
	for _, t := range s.trajectories {
		due := looks
		for _, f := range t.followers {
			if f.onTrunk {
				f.sum.addTo(s.kernels, f.open, steps)
			}
			due = due || f.next() == s.done
		}
		if !due {
			continue
		}
		s.lanes.fetch(t)
		if looks && s.noiseless {
			t.flush()
			s.lanes.put(t)
		}
		last := s.risk(t.iterate)
		for _, f := range t.followers {
			if looks || f.next() == s.done {
				s.reach(f, s.done, last)
			}
		}
	}
}

func (s *simulation) reach(f *follower, step int64, last float64) {
	if !f.reach(step, reading{s, last, f.EMA}) {
		return
	}
	if f.outcome.Metrics != nil {
		f.addBounds(f.outcome.Metrics, f.problem.modes)
	}
	f.over = true
	f.Done(f.outcome, nil)
	if f.Shelf != nil {
		f.Shelf.Clear()
	}
}

// dropEnded forgets the runs that are over or no longer wanted, and reports whether any is left.
func (s *simulation) dropEnded(ctx context.Context) bool {
	ended := func(f *follower) bool {
		for _, err := range []error{ctx.Err(), f.Ctx.Err()} {
			if err != nil && !f.over {
				f.over = true
				f.Done(Outcome{}, err)
			}
		}
		return f.over
	}
	s.trajectories = slices.DeleteFunc(s.trajectories, func(t *trajectory) bool {
		t.followers = slices.DeleteFunc(t.followers, ended)
		return len(t.followers) == 0
	})
	return len(s.trajectories) > 0
}
