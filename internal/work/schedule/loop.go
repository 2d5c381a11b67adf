package schedule

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/work/execute"
)

// coordinate is the scheduler's loop.
func (p *scheduler) coordinate(ctx context.Context) error {
	toldOfWait := false
	for ctx.Err() == nil {
		idle := len(p.held)+p.settling+len(p.unsaved) == 0 && !p.mayHaveWork()
		if idle || time.Now().After(p.nextLook) {
			if err := p.look(ctx); err != nil {
				return err
			}
		}
		var progress []run.Progress
		if time.Now().After(p.nextReport) || p.anyFeedFull() {
			progress = p.progress()
			p.nextReport = time.Now().Add(reportEvery)
		}
		followersFirst := !idle && p.mayHaveFollowers()
		if len(p.unsaved)+len(progress) > 0 || p.mayClaim() {
			if err := p.exchange(ctx, progress, !followersFirst); err != nil {
				return err
			}
		}
		if followersFirst || p.needsRuns(idle) {
			added, err := p.extend(ctx, idle)
			if err != nil {
				return err
			}
			if added || followersFirst {
				continue
			}
		}
		if idle && len(p.held) == 0 {
			if !p.awaitsOthers() {
				return nil
			}
			if !toldOfWait {
				toldOfWait = true
				p.Notice("waiting for runs that other workers hold")
			}
		}
		if idle || len(p.held)+p.settling > 0 {
			p.gather(ctx)
		}
	}
	return nil
}

func (p *scheduler) awaitsOthers() bool {
	active, suspended := p.othersAtWork()
	if suspended && !active {
		p.Notice("another worker still holds runs, but it is suspended; they are left to it")
	}
	return active
}

// mayHaveFollowers reports whether a later stage should get its runs before free slots are filled.
// Among very short runs that takes at most a twentieth of the time.
func (p *scheduler) mayHaveFollowers() bool {
	return p.extensionIsDue(20) && slices.ContainsFunc(p.sweeps, func(s *sweepState) bool { return s.Settings.After != nil })
}

// needsRuns reports whether slots have nothing to claim. While others are still going, asking takes at most a third of the time.
func (p *scheduler) needsRuns(idle bool) bool {
	if p.Extend == nil || p.mayHaveWork() {
		return false
	}
	return idle && len(p.held) == 0 || p.turns < p.Slots && p.extensionIsDue(2)
}

// extensionIsDue reports whether runs have ended since the last extension, and that lies some multiple of its own time back.
func (p *scheduler) extensionIsDue(multiple time.Duration) bool {
	return p.Extend != nil && p.news && time.Since(p.extended) >= multiple*p.extensionTook
}

func (p *scheduler) extend(ctx context.Context, idle bool) (added bool, err error) {
	busy := !idle || len(p.held) > 0
	for _, s := range p.sweeps {
		busy = busy || len(s.others) > 0 || s.halted != nil
	}
	start := time.Now()
	added, err = p.Extend(busy)
	p.news = false
	p.extended = time.Now()
	p.extensionTook = p.extended.Sub(start)
	if added {
		err = p.look(ctx)
	}
	return added, err
}

func (p *scheduler) mayHaveWork() bool {
	return slices.ContainsFunc(p.sweeps, func(s *sweepState) bool { return s.mayHaveWork && s.open() })
}

func (p *scheduler) mayClaim() bool {
	return p.turns < p.usableSlots() &&
		slices.ContainsFunc(p.sweeps, func(s *sweepState) bool { return s.mayHaveWork && s.open() && s.held < p.capacity(s) })
}

// gather waits for a job to end, and then briefly for more, until the slots run low on work.
func (p *scheduler) gather(ctx context.Context) {
	timer := time.NewTimer(lookEvery)
	defer timer.Stop()
	low := len(p.waiting) / 2
	for first := true; ; first = false {
		select {
		case a := <-p.ended:
			p.takeBack(a)
		case e := <-p.settled:
			p.takeSettled(e)
		case <-timer.C:
			return
		case <-ctx.Done():
			return
		}
		if len(p.ended)+len(p.settled) == 0 && len(p.waiting) <= low {
			return
		}
		if first {
			timer.Reset(linger)
		}
	}
}

// takeBack frees a job's slot, and has its attempt judged: at once, or beside the work if it must settle.
func (p *scheduler) takeBack(a execute.Attempt) {
	j := p.held[a.Job.Attempt]
	j.Cancel(nil)
	delete(p.held, j.Attempt)
	j.turn.left--
	if j.turn.left == 0 {
		p.turns--
	}
	p.estimate -= j.estimate

	s := p.known[j.Sweep]
	s.held--
	s.halted = cmp.Or(s.halted, a.Refusal)
	if settlingTime(a) == 0 {
		p.keep(ending{judge(a, false), a.Place})
		return
	}
	p.settling++
	s.settling++
	go func(a execute.Attempt) { p.settled <- ending{settle(a, p.signal), a.Place} }(a)
}

func (p *scheduler) takeSettled(e ending) {
	p.settling--
	p.known[e.Sweep].settling--
	p.keep(e)
}

// keep holds an ending for the next exchange.
func (p *scheduler) keep(e ending) {
	s := p.known[e.Sweep]
	switch {
	case e.Ending == run.Unstarted:
		s.mayHaveWork = !s.Cancelled
	case e.Retry:
		s.mayHaveWork = true
	case e.Ending == run.Done:
		const memory = 0.95
		s.seconds = memory*s.seconds + e.Took.Seconds()
		s.cost = memory*s.cost + e.Cost
	}
	p.unsaved = append(p.unsaved, e)
	p.news = true
}

func (p *scheduler) anyFeedFull() bool {
	for _, j := range p.held {
		if j.External && j.Feed.Full() {
			return true
		}
	}
	return false
}
