package pool

import (
	"cmp"
	"context"
	"time"

	"github.com/sweep/sweep/internal/store"
)

// exchange stores the endings and the progress that have gathered, and perhaps claims more runs.
func (p *pool) exchange(ctx context.Context, progress []store.Progress, claim bool) error {
	var finishes, accepted []store.Finish
	for _, e := range p.unsaved {
		finishes = append(finishes, e.Finish)
	}
	var givenBack int64
	var jobs []*job
	err := p.worker.Exchange(ctx, func(e store.Exchange) {
		e.Report(progress)
		accepted = e.Finish(finishes)
		if again := p.health.judge(p.unsaved, p.Notice); len(again) > 0 {
			givenBack = e.GiveBack(again)
			for _, c := range again {
				p.sweep(c.Sweep).mayHaveWork = true
			}
		}
		for _, f := range accepted {
			s := p.sweep(f.Sweep)
			s.observe(f, s.Settings.Varying, e.PointOf)
		}
		for _, f := range p.unsaved {
			s := p.sweep(f.Sweep)
			if s.tripped != nil && s.held == 0 {
				s.halted = cmp.Or(s.halted, s.tripped)
			}
		}
		if claim {
			jobs = p.claim(e)
		}
	})
	if err != nil {
		return err
	}
	p.unsaved, p.summary.Failed = p.unsaved[:0], p.summary.Failed-givenBack
	for _, f := range accepted {
		switch {
		case f.Ending == store.Done:
			p.summary.Done++
		case f.Ending == store.Diverged:
			p.summary.Diverged++
		case f.Ending == store.Failed && !f.Retry:
			p.summary.Failed++
		case f.Ending == store.Pruned:
			p.summary.Pruned++
		case f.Ending == store.Stopped:
			p.summary.Stopped++
		}
	}
	for _, j := range jobs {
		j.ctx, j.cancel = context.WithCancelCause(context.Background())
		p.sweep(j.Sweep).held++
		p.held[j.Attempt], p.estimate = j, p.estimate+j.estimate
		p.waiting <- j
	}
	return nil
}

func (p *pool) claim(e store.Exchange) (jobs []*job) {
	estimate, slots := p.estimate, p.usableSlots()
	for _, s := range p.sweeps {
		full, capacity, taken := false, p.capacity(s), 0
		want := func(c *store.Claim) bool {
			if s.held+taken >= capacity {
				return false
			}
			j := &job{Claim: c, rules: s.rules, external: s.external, atOnce: min(p.Slots, capacity), claimed: time.Now()}
			if s.cost > 0 {
				j.estimate = min(shortRun, c.Cost*s.seconds/s.cost)
			}
			ahead := len(p.held) + len(jobs) - slots
			short := s.cost > 0 && j.estimate < shortRun
			full = ahead >= 0 && (!short || ahead >= aheadByRuns || estimate > aheadByTime*float64(p.Slots))
			if !full {
				jobs, estimate, taken = append(jobs, j), estimate+j.estimate, taken+1
			}
			return !full
		}
		for s.mayHaveWork && s.open() && !full && s.held+taken < capacity {
			if s.probing() {
				s.mayHaveWork = !e.ClaimAnywhere(s.ID, want)
			} else {
				s.mayHaveWork = !e.Claim(s.ID, want)
			}
		}
		if full {
			break
		}
	}
	return jobs
}
