package schedule

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/solver"
)

// A member is a request in a group.
type member struct {
	request
	ctx  context.Context
	done func(solver.Result, error)
}

// solveGroup runs some members in this process. After a panic, it leaves those that have not ended.
func solveGroup(ctx context.Context, members []member) {
	defer func() { _ = recover() }() // the one at fault will panic again when it is alone
	var grouper solver.GroupSolver
	var given []solver.Member
	for _, m := range members {
		found, task, err := m.task()
		if err != nil {
			return
		}
		grouper, _ = found.(solver.GroupSolver)
		given = append(given, solver.Member{Task: task, Run: m.Run, Ctx: m.ctx, Done: func(result solver.Result, err error) { m.done(checked(result, err)) }})
	}
	grouper.SolveGroup(ctx, given)
}

// workTogether solves a group, and returns the jobs that it did not end. Only when they are alone
// can a run be blamed for a timeout, a panic or the death of its process.
func (s *slot) workTogether(jobs []*job) (left []*job) {
	first := jobs[0]
	if _, err := s.prepare(first, s.request(first)); err != nil {
		return jobs
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	g := &group{jobs: jobs, ended: make([]bool, len(jobs)), open: len(jobs), report: s.ended, cancel: cancel}
	members, memory, suspect := make([]member, len(jobs)), int64(0), false
	for i, j := range jobs {
		members[i] = member{s.request(j), j.ctx, func(result solver.Result, err error) { g.end(i, result, err) }}
		members[i].Run.Seat, members[i].Run.Live = &s.seat, &j.feed
		memory, suspect = memory+j.memory, suspect || j.Losses > 0
	}
	release, err := s.reserve(first.ctx, 1, memory)
	if err != nil {
		return jobs
	}
	defer release()
	if timeout := first.rules.Timeout; timeout > 0 {
		defer time.AfterFunc(timeout, cancel).Stop()
	}
	defer context.AfterFunc(s.stopping, cancel)()
	g.ctx, g.started, g.last = ctx, time.Now(), time.Now()
	if suspect && childrenServed.Load() {
		s.isolated.solveGroup(ctx, members)
	} else {
		s.isolated.close()
		solveGroup(ctx, members)
	}
	return g.close()
}

// A group follows jobs that are being solved together. It charges each moment equally to those that have not ended.
type group struct {
	mu     sync.Mutex
	ctx    context.Context
	cancel func()
	report chan<- ending
	jobs   []*job
	ended  []bool
	open   int

	started, last time.Time
	share         time.Duration
}

func (g *group) end(i int, result solver.Result, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	j, now := g.jobs[i], time.Now()
	timedOut := err != nil && g.ctx.Err() != nil && j.ctx.Err() == nil
	if g.ended[i] || timedOut {
		return
	}
	g.share, g.last = g.share+now.Sub(g.last)/time.Duration(g.open), now
	f := store.Finish{Claim: j.Claim, Result: result, Started: g.started, Ended: now, Took: g.share}
	j.judge(&f, err, false)
	g.report <- ending{Finish: f}
	g.ended[i], g.open = true, g.open-1
	if g.open == 0 {
		g.cancel()
	}
}

// close returns the jobs that have not ended, and ignores them from now on.
func (g *group) close() (left []*job) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for i, j := range g.jobs {
		if !g.ended[i] {
			left, g.ended[i] = append(left, j), true
		}
	}
	return left
}

// reserve waits for some slots and some memory.
func (p *pool) reserve(ctx context.Context, slots int, memory int64) (release func(), err error) {
	if err := p.machine.Acquire(ctx, int64(slots)); err != nil {
		return nil, fmt.Errorf("waiting for a slot: %w", err)
	}
	if err := p.memory.Acquire(ctx, memory); err != nil {
		p.machine.Release(int64(slots))
		return nil, fmt.Errorf("waiting for memory: %w", err)
	}
	return func() {
		if memory > largeRun {
			debug.FreeOSMemory() // before the next run is admitted
		}
		p.memory.Release(memory)
		p.machine.Release(int64(slots))
	}, nil
}
