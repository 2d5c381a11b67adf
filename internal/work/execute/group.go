package execute

import (
	"context"
	"sync"
	"time"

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
		given = append(
			given,
			solver.Member{Task: task, Run: m.Run, Ctx: m.ctx, Done: func(result solver.Result, err error) { m.done(checked(result, err)) }},
		)
	}
	grouper.SolveGroup(ctx, given)
}

// workTogether solves a group, and returns the jobs that it did not end. Only when they are alone
// can a run be blamed for a timeout, a panic or the death of its process.
func (s *slot) workTogether(jobs []*Job) (left []*Job) {
	first := jobs[0]
	if err := s.prepare(first, s.request(first)); err != nil {
		return jobs
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	g := &group{ctx: ctx, cancel: cancel, jobs: jobs, ended: make([]bool, len(jobs)), open: len(jobs), report: s.Ended}
	members := make([]member, len(jobs))
	var memory int64
	var suspect bool
	for i, j := range jobs {
		members[i] = member{s.request(j), j.ctx, func(result solver.Result, err error) { g.end(i, result, err) }}
		members[i].Run.Seat = &s.seat
		members[i].Run.Live = &j.Feed
		memory += j.Group.Memory
		suspect = suspect || j.Losses > 0
	}
	release, err := s.reserve(first.ctx, 1, memory)
	if err != nil {
		return jobs
	}
	defer release()
	if timeout := first.Rules.Timeout; timeout > 0 {
		defer time.AfterFunc(timeout, cancel).Stop()
	}
	defer context.AfterFunc(s.stopping, cancel)()

	g.started = time.Now()
	g.last = g.started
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
	report chan<- Attempt
	jobs   []*Job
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
	g.share += now.Sub(g.last) / time.Duration(g.open)
	g.last = now
	g.report <- Attempt{Job: j, Started: g.started, Ended: now, Took: g.share, Result: result, Err: err, Cancelled: context.Cause(j.ctx)}
	g.ended[i], g.open = true, g.open-1
	if g.open == 0 {
		g.cancel()
	}
}

// close returns the jobs that have not ended, and ignores them from now on.
func (g *group) close() (left []*Job) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for i, j := range g.jobs {
		if !g.ended[i] {
			left, g.ended[i] = append(left, j), true
		}
	}
	return left
}
