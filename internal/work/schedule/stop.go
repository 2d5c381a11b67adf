package schedule

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/internal/work/execute"
)

// stop ends every job, and stores what it can. Solvers that do not return in time are left behind.
func (p *scheduler) stop(interrupted bool) error {
	p.giveBack()
	close(p.waiting)
	var grace time.Duration
	for _, j := range p.held {
		j.Cancel(nil)
		grace = max(grace, j.Rules.Grace)
	}
	p.host.Stop()
	allReturned := p.awaitJobs(execute.StopGrace + grace)
	for p.settling > 0 {
		p.takeSettled(<-p.settled)
	}
	err := p.saveLast(interrupted)
	if allReturned {
		p.host.Wait()
	}

	return err
}

func (p *scheduler) awaitJobs(patience time.Duration) (allReturned bool) {
	deadline := time.After(patience)
	for len(p.held) > 0 {
		select {
		case a := <-p.ended:
			p.takeBack(a)
		case <-deadline:
			for _, j := range p.held {
				p.takeBack(execute.Attempt{
					Job: j.Job, Started: j.claimed, Took: time.Since(j.claimed), Err: context.Canceled, Cancelled: context.Canceled,
				})
			}
			return false
		}
	}
	return true
}

func (p *scheduler) saveLast(interrupted bool) error {
	if len(p.unsaved) == 0 {
		return nil
	}
	// Claims that cannot be given back are recovered later. Results are worth waiting for.
	brief, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	err := p.exchange(brief, nil, false)
	results := len(slices.DeleteFunc(slices.Clone(p.unsaved), func(e ending) bool { return !e.HasResult() }))
	if err == nil || results == 0 || !interrupted {
		return nil
	}
	p.Notice(fmt.Sprintf("waiting to store %s; interrupt again to give up", value.Count(results, "finished run")))
	return p.exchange(context.Background(), nil, false)
}

// giveBack releases the jobs that no slot has started.
func (p *scheduler) giveBack() {
	for {
		select {
		case jobs := <-p.waiting:
			for _, j := range jobs {
				p.takeBack(execute.Attempt{Job: j})
				s := p.known[j.Sweep]
				s.seconds, s.cost = 0, 0 // its runs are longer than was thought
			}
		default:
			return
		}
	}
}
