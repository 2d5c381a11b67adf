package schedule

import (
	"cmp"
	"context"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/internal/work/execute"
)

// exchange stores the endings and the progress that have gathered, and perhaps claims more runs.
func (p *scheduler) exchange(ctx context.Context, progress []run.Progress, claim bool) error {
	finishes := make([]run.Finish, len(p.unsaved))
	for i, e := range p.unsaved {
		finishes[i] = e.Finish
	}
	var accepted []run.Finish
	var givenBack int64
	var turns []*turn
	err := p.worker.Exchange(ctx, func(e store.Exchange) {
		e.Report(progress)
		accepted = e.Finish(finishes)
		givenBack = p.checkHealth(e, accepted)
		if claim {
			turns = p.claim(e)
		}
	})
	if err != nil {
		for _, news := range progress {
			p.held[news.Attempt].Feed.PutBack(news)
		}
		return err
	}
	p.unsaved = p.unsaved[:0]
	p.summary.Failed -= givenBack
	for _, f := range accepted {
		p.summary.count(f)
	}
	for _, t := range turns {
		p.handOut(t)
	}
	return nil
}

// checkHealth shows the stored endings to health, and acts on what that finds. It returns how many failed runs it gave back.
func (p *scheduler) checkHealth(e store.Exchange, accepted []run.Finish) (givenBack int64) {
	var stored []ending
	for _, end := range p.unsaved {
		if len(stored) < len(accepted) && accepted[len(stored)].Claim == end.Claim {
			stored = append(stored, end)
		}
	}
	again := p.health.observe(stored, func(c *run.Claim) map[string]string {
		point, _ := value.ParseObject(e.PointOf(c)) // a run that left the grid has no coordinates
		coordinates := map[string]string{}
		for _, axis := range p.known[c.Sweep].Settings.Varying {
			coordinates[axis] = value.JSON(point[axis])
		}
		return coordinates
	})
	for _, c := range again {
		p.known[c.Sweep].mayHaveWork = true
	}
	for _, end := range p.unsaved {
		// A success among the runs still in hand would lift the verdict.
		if s := p.known[end.Sweep]; s.held+s.settling == 0 {
			s.halted = cmp.Or(s.halted, s.record.verdict)
		}
	}
	if len(again) == 0 {
		return 0
	}
	return e.GiveBack(again)
}

func (s *Summary) count(f run.Finish) {
	switch {
	case f.Ending == run.Done:
		s.Done++
	case f.Ending == run.Diverged:
		s.Diverged++
	case f.Ending == run.Failed && !f.Retry:
		s.Failed++
	case f.Ending == run.Pruned:
		s.Pruned++
	case f.Ending == run.Stopped:
		s.Stopped++
	}
}

func (p *scheduler) handOut(t *turn) {
	jobs := make([]*execute.Job, len(t.jobs))
	for i, j := range t.jobs {
		j.Activate()
		j.turn = t
		jobs[i] = j.Job
		p.held[j.Attempt] = j
		p.known[j.Sweep].held++
		p.estimate += j.estimate
	}
	p.turns++
	p.waiting <- jobs
}

// progress drains the feeds of all jobs.
func (p *scheduler) progress() (all []run.Progress) {
	for _, j := range p.held {
		if news, isNew := j.Feed.Drain(j.Claim); isNew {
			all = append(all, news)
		}
	}
	return all
}
