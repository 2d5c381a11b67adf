package schedule

import (
	"cmp"
	"context"

	"github.com/sweep/sweep/internal/store"
)

// exchange stores the endings and the progress that have gathered, and perhaps claims more runs.
func (p *pool) exchange(ctx context.Context, progress []store.Progress, claim bool) error {
	var finishes, accepted []store.Finish
	for _, e := range p.unsaved {
		finishes = append(finishes, e.Finish)
	}
	var givenBack int64
	var turns []*turn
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
			if s.tripped != nil && s.held+s.settling == 0 {
				s.halted = cmp.Or(s.halted, s.tripped)
			}
		}
		if claim {
			turns = p.claim(e)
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
	for _, t := range turns {
		for _, j := range t.jobs {
			j.ctx, j.cancel = context.WithCancelCause(context.Background())
			p.sweep(j.Sweep).held++
			j.turn, p.held[j.Attempt], p.estimate = t, j, p.estimate+j.estimate
		}
		p.turns++
		p.waiting <- t
	}
	return nil
}
