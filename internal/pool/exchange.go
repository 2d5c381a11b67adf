package pool

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/sweep/sweep/internal/store"
)

// exchange stores the endings that have gathered, and perhaps claims more runs.
func (p *pool) exchange(ctx context.Context, claim bool) error {
	var accepted []store.Finish
	var jobs []*job
	err := p.worker.Exchange(ctx, func(e store.Exchange) {
		accepted = e.Finish(p.unsaved)
		for _, f := range accepted {
			s := p.sweep(f.Sweep)
			s.observe(f, s.Settings.Varying, e.PointOf)
		}
		for _, f := range p.unsaved {
			s := p.sweep(f.Sweep)
			if s.tripped != nil && !slices.ContainsFunc(slices.Collect(maps.Values(p.held)), func(j *job) bool { return j.Sweep == s.ID }) {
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
	p.unsaved = p.unsaved[:0]
	for _, f := range accepted {
		switch {
		case f.Ending == store.Done:
			p.summary.Done++
		case f.Ending == store.Diverged:
			p.summary.Diverged++
		case f.Ending == store.Failed && !f.Retry:
			p.summary.Failed++
		}
	}
	for _, j := range jobs {
		j.ctx, j.stop = context.WithCancel(context.Background())
		p.held[j.Attempt], p.estimate = j, p.estimate+j.estimate
		p.waiting <- j
	}
	return nil
}

func (p *pool) claim(e store.Exchange) (jobs []*job) {
	estimate := p.estimate
	for _, s := range p.sweeps {
		full := false
		want := func(c *store.Claim) bool {
			j := &job{Claim: c, timeout: s.Settings.Timeout, claimed: time.Now()}
			if s.cost > 0 {
				j.estimate = min(shortRun, c.Cost*s.seconds/s.cost)
			}
			ahead := len(p.held) + len(jobs) - p.Slots
			short := s.cost > 0 && j.estimate < shortRun
			full = ahead >= 0 && (!short || ahead >= aheadByRuns || estimate > aheadByTime*float64(p.Slots))
			if !full {
				jobs, estimate = append(jobs, j), estimate+j.estimate
			}
			return !full
		}
		for s.mayHaveWork && s.open() && !full {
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
