package schedule

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/memory"
	"github.com/sweep/sweep/internal/work/resources"
	"github.com/sweep/sweep/solver"
)

const (
	benchPause = 20 * time.Millisecond
	// A process that a slot keeps has read its code, so short runs in it need not each look at the files.
	recheckEvery = 50 * time.Millisecond
)

// A slot works on one turn at a time.
type slot struct {
	*pool
	number   int
	seat     solver.Seat
	isolated child
	gpus     []string // of the last run, which a kept process may still be using

	checked   *store.Setup
	checkedAt time.Time
}

// serve is the life of one slot.
func (p *pool) serve(number int) {
	s := &slot{pool: p, number: number}
	defer s.isolated.close()
	defer s.clearSeat()
	for {
		for p.health.benched(slotPlace(number)) && p.stopping.Err() == nil {
			s.clearSeat()
			time.Sleep(benchPause)
		}
		t, open := s.next()
		if !open {
			return
		}
		jobs := t.jobs
		if len(jobs) > 1 {
			jobs = s.workTogether(jobs)
		}
		for _, j := range jobs {
			p.ended <- s.work(j)
		}
	}
}

// next frees the GPUs of a kept process when no job comes, since other runs may be given them.
func (s *slot) next() (t *turn, open bool) {
	if s.gpus != nil {
		select {
		case t, open = <-s.waiting:
			return t, open
		case <-time.After(lookEvery):
			s.clearSeat()
		}
	}
	t, open = <-s.waiting
	return t, open
}

func (s *slot) clearSeat() {
	if s.seat.Kept != nil {
		_ = s.seat.Kept.Close()
	}
	s.seat.Kept, s.gpus = nil, nil
}

func (s *slot) request(j *job) request {
	return request{Setup: j.Setup, Params: j.Params, kin: j.kin, Accepted: j.rules.Accepted, Run: solver.Run{
		ID: j.RunID, Slot: s.number, SpecDir: cmp.Or(s.SpecDir, j.Setup.Dir), FileDir: filepath.Join(s.FilesDir, j.RunID), Grace: j.rules.Grace,
	}}
}

func (s *slot) work(j *job) ending {
	r := s.request(j)
	unstarted := ending{Finish: store.Finish{Claim: j.Claim, Ending: store.Unstarted}}
	allotment, err := s.allot(j)
	defer allotment.Release()
	if j.ctx.Err() != nil || s.health.benched(slotPlace(s.number)) {
		return unstarted
	}
	var code string
	if err == nil {
		code, err = s.prepare(j, r)
	}
	if err != nil {
		if j.ctx.Err() == nil {
			unstarted.refusal = err
		}
		return unstarted
	}
	if code == "" {
		return ending{Finish: s.solveBuiltIn(j, r)}
	}
	e := ending{place: slotPlace(s.number)}
	if s.gpus = allotment.GPUs; s.gpus != nil {
		e.place = gpuPlace(s.gpus)
	}
	s.health.enter(e.place)
	s.seat.Code, s.seat.Env = code, resources.Env(j.rules.Resources, s.gpus, j.atOnce, j.Setup.Launch.Env)
	r.Run.Seat, r.Run.Live = &s.seat, &j.feed
	e.Finish, _ = s.attempt(j, 1, r.solve)
	e.Snapshot = code
	s.warnOfEdit(r, &e.Finish)
	return e
}

// allot waits for the resources that the job needs. It prefers the GPUs that the slot's kept process has.
func (s *slot) allot(j *job) (*resources.Allotment, error) {
	if j.rules.Resources == (settings.Resources{}) {
		return &resources.Allotment{}, nil
	}
	allotment, err := resources.Acquire(j.ctx, j.rules.Resources, func() []string {
		usable := s.health.usableGPUs()
		slices.SortStableFunc(usable, func(a, b string) int { return slices.Index(s.gpus, b) - slices.Index(s.gpus, a) })
		return usable
	}, s.clearSeat)
	return cmp.Or(allotment, &resources.Allotment{}), err
}

// prepare makes sure that this process may run a job. For a user's code, it returns the snapshot of that.
func (s *slot) prepare(j *job, r request) (code string, err error) {
	if s.checked != nil && s.checked.Solver != j.Setup.Solver {
		s.clearSeat()
	}
	if s.seat.Kept == nil || s.checked != j.Setup || time.Since(s.checkedAt) > recheckEvery {
		if err := r.check(); err != nil {
			return "", err
		}
		s.checked, s.checkedAt = j.Setup, time.Now()
	}
	if err := s.referee(j); err != nil {
		return "", err
	}
	j.memory = r.memory()
	if err := memory.Admit(j.memory); err != nil || !j.external {
		return "", err
	}
	return s.code.current(j.ctx, r.Run.SpecDir, j.Setup.Command, j.rules.Paths)
}

// solveBuiltIn solves a task whose code is in this program, and so can kill it.
func (s *slot) solveBuiltIn(j *job, r request) store.Finish {
	if j.Losses == 0 || !childrenServed.Load() {
		s.isolated.close()
		r.Run.Seat, r.Run.Live = &s.seat, &j.feed
		f, _ := s.attempt(j, 1, r.solve)
		return f
	}
	// A worker died while it held this run, so the run is a suspect. It is blamed only if
	// it kills a process of its own twice, the second time with nothing else running here.
	inChild := func(ctx context.Context) (solver.Result, error) { return s.isolated.solve(ctx, r) }
	f, err := s.attempt(j, 1, inChild)
	if errors.Is(err, errDied) {
		f, _ = s.attempt(j, s.Slots, inChild)
	}
	return f
}

// attempt solves a job while it holds the given number of slots.
func (p *pool) attempt(j *job, slots int, solve func(context.Context) (solver.Result, error)) (store.Finish, error) {
	release, err := p.reserve(j.ctx, slots, j.memory)
	if err != nil {
		return store.Finish{Claim: j.Claim, Ending: store.Unstarted}, err
	}
	defer release()
	return j.attempt(solve)
}
