package execute

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sweep/sweep/internal/external/project"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/system/memory"
	"github.com/sweep/sweep/internal/work/resources"
	"github.com/sweep/sweep/solver"
)

const (
	benchPause = 20 * time.Millisecond
	// keepGPUsFor is how long an idle slot lets its kept process hold on to GPUs, which other runs may be given.
	keepGPUsFor = 200 * time.Millisecond
	// Short runs in a process that a slot keeps need not each be checked.
	recheckEvery = 50 * time.Millisecond
)

// A slot works on one turn at a time.
type slot struct {
	*Host
	number   int
	seat     solver.Seat
	reading  reading
	isolated child
	gpus     []string // of the last run, which a kept process may still be using

	checked   *run.Setup
	checkedAt time.Time
}

func (s *slot) serve() {
	defer s.isolated.close()
	defer s.clearSeat()
	s.seat.Spare = filepath.Join(s.FilesDir, ".spare-"+rand.Text()[:8])
	defer os.Remove(s.seat.Spare)
	for {
		for s.benched() && s.stopping.Err() == nil {
			s.clearSeat()
			time.Sleep(benchPause)
		}
		jobs, open := s.next()
		if !open {
			return
		}
		if len(jobs) > 1 {
			jobs = s.workTogether(jobs)
		}
		for _, j := range jobs {
			s.Ended <- s.work(j)
		}
	}
}

func (s *slot) benched() bool { return s.Places.Benched(SlotPlace(s.number)) }

func (s *slot) next() (jobs []*Job, open bool) {
	if s.gpus != nil {
		select {
		case jobs, open = <-s.Turns:
			return jobs, open
		case <-time.After(keepGPUsFor):
			s.clearSeat()
		}
	}
	jobs, open = <-s.Turns
	return jobs, open
}

func (s *slot) clearSeat() {
	s.reading.clear()
	s.gpus = nil
}

func (s *slot) place(j *Job) project.Place {
	return PlaceOf(j.Rules, j.Setup.Dir, s.SpecDir, s.FilesDir)
}

func (s *slot) request(j *Job) request {
	place := s.place(j)
	where := solver.Run{
		ID:      j.RunID,
		Slot:    s.number,
		SpecDir: cmp.Or(place.Frozen, place.Dir),
		FileDir: filepath.Join(s.FilesDir, j.RunID),
		Grace:   j.Rules.Grace,
	}
	return request{Setup: j.Setup, Params: j.Params, Run: where, Vault: s.vault, repeats: j.Tried, group: j.Group}
}

func (s *slot) work(j *Job) Attempt {
	r := s.request(j)
	allotment, err := s.allot(j)
	defer allotment.Release()
	if j.ctx.Err() != nil || s.benched() {
		return Attempt{Job: j}
	}
	if err == nil {
		err = s.prepare(j, r)
	}
	switch {
	case err != nil:
		return j.refused(err)
	case j.External:
		return s.solveExternal(j, r, allotment.GPUs)
	}
	return s.solveBuiltIn(j, r)
}

// refused is the attempt at a job that could not be started. If the job was cancelled, that is the reason.
func (j *Job) refused(err error) Attempt {
	if j.ctx.Err() != nil {
		return Attempt{Job: j}
	}
	return Attempt{Job: j, Refusal: err}
}

// allot waits for the resources that the job needs. It prefers the GPUs that the slot's kept process has.
func (s *slot) allot(j *Job) (*resources.Allotment, error) {
	if j.Rules.Resources == (settings.Resources{}) {
		return &resources.Allotment{}, nil
	}
	allotment, err := resources.Acquire(j.ctx, j.Rules.Resources, func() []string {
		usable := s.Places.UsableGPUs()
		slices.SortStableFunc(usable, func(a, b string) int { return slices.Index(s.gpus, b) - slices.Index(s.gpus, a) })
		return usable
	}, s.clearSeat)
	return cmp.Or(allotment, &resources.Allotment{}), err
}

// prepare makes sure that this process may run a job.
func (s *slot) prepare(j *Job, r request) error {
	if s.checked != nil && s.checked.Solver != j.Setup.Solver {
		s.clearSeat()
	}
	if s.seat.Kept == nil || s.checked != j.Setup || time.Since(s.checkedAt) > recheckEvery {
		if err := r.check(); err != nil {
			return err
		}
		s.checked = j.Setup
		s.checkedAt = time.Now()
	}
	j.watchHurdles()
	j.memory = r.memory()
	return memory.Admit(j.memory)
}

func (s *slot) solveExternal(j *Job, r request, gpus []string) Attempt {
	place := SlotPlace(s.number)
	if gpus != nil {
		place = GPUPlace(gpus)
	}
	s.Places.Enter(place)
	s.gpus = gpus
	s.seat.Env = resources.Env(j.Rules.Resources, gpus, j.AtOnce, j.Setup.Launch.Env)

	solve := s.solveHere
	if j.Setup.ReadsFiles() {
		solve = s.solveWatched
	}
	a := solve(j, r)
	a.Place = place
	return a
}

// solveWatched runs a user's code, unless that has changed under the job's sweep.
func (s *slot) solveWatched(j *Job, r request) Attempt {
	p := s.projects.Open(s.place(j), j.Setup.Command)
	if changed := j.Version.Changed(p); changed != nil {
		return j.refused(EditError{changed})
	}
	a := s.attempt(j, 1, func(ctx context.Context) (solver.Result, error) {
		return s.reading.solve(ctx, r, p, j.Version, &j.Feed)
	})
	if reads := j.Feed.Reads(); reads != nil && (a.Err == nil || a.Pruned) {
		if conflicts := j.Version.Admit(reads); conflicts != nil {
			a.Refusal = EditError{conflicts}
		}
	}
	return a
}

// solveBuiltIn solves a task whose code is in this program, and so can kill it.
func (s *slot) solveBuiltIn(j *Job, r request) Attempt {
	if j.Losses == 0 || !childrenServed.Load() {
		s.isolated.close()
		return s.solveHere(j, r)
	}
	// A worker died while it held this run, so the run is a suspect. It is blamed only if
	// it kills a process of its own twice, the second time with nothing else running here.
	inChild := func(ctx context.Context) (solver.Result, error) { return s.isolated.solve(ctx, r) }
	a := s.attempt(j, 1, inChild)
	if errors.Is(a.Err, errDied) {
		a = s.attempt(j, s.Slots, inChild)
	}
	return a
}

func (s *slot) solveHere(j *Job, r request) Attempt {
	r.Run.Seat = &s.seat
	r.Run.Live = &j.Feed
	return s.attempt(j, 1, r.solve)
}

// attempt solves a job while it holds the given number of slots.
func (s *slot) attempt(j *Job, slots int, solve func(context.Context) (solver.Result, error)) Attempt {
	release, err := s.reserve(j.ctx, slots, j.memory)
	if err != nil {
		return Attempt{Job: j}
	}
	defer release()
	return j.Try(solve)
}
