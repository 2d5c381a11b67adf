package schedule

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sweep/sweep/internal/external/project"
	"github.com/sweep/sweep/internal/value"
)

// look catches up with other processes: it takes back the runs of dead workers, learns of new
// and cancelled sweeps, and stops the jobs that are no longer wanted.
func (p *scheduler) look(ctx context.Context) error {
	defer func() { p.nextLook = time.Now().Add(lookEvery + time.Duration(len(p.sweeps))*lookDelay) }()
	if err := p.worker.Beat(); err != nil {
		return err
	}
	recovered, err := p.db.Recover(ctx)
	if err != nil {
		return err
	} else if recovered > 0 {
		p.Notice("took back " + value.Count(recovered, "run") + " from a worker that died")
	}
	view, err := p.worker.Look(ctx)
	if err != nil {
		return err
	}
	for _, s := range p.sweeps {
		s.mayHaveWork = false
		s.queued = false
		s.others = nil
	}
	p.sweeps = p.sweeps[:0]
	for _, sweep := range view.Sweeps {
		if sweep.Settings.Outside || len(p.Sweeps) > 0 && !slices.Contains(p.Sweeps, sweep.ID) {
			continue
		}
		s := p.known[sweep.ID]
		if s == nil {
			s = &sweepState{record: p.health.ofSweep(sweep.ID), version: &project.Version{}}
			p.known[sweep.ID] = s
		} else if sweep.Cancelled && !s.Cancelled {
			p.Notice(sweep.Name + " was cancelled")
		}
		if sweep.Code != s.Code && view.Queued[sweep.ID] {
			files, err := p.db.Version(ctx, sweep)
			if err != nil {
				return err
			}
			s.version.Set(files)
		} else {
			sweep.Code = s.Code
		}
		s.Sweep = sweep
		s.rules = &sweep.Settings
		s.external = sweep.Settings.External()
		p.sweeps = append(p.sweeps, s)
		if !s.Cancelled && s.halted == nil {
			s.mayHaveWork = view.Queued[s.ID]
			s.queued = view.Queued[s.ID]
			s.others = view.Others[s.ID]
		}
	}
	slices.SortStableFunc(p.sweeps, func(a, b *sweepState) int {
		return cmp.Or(cmp.Compare(b.Settings.Priority, a.Settings.Priority), cmp.Compare(b.stageRank(), a.stageRank()))
	})
	var newest time.Time
	for attempt, j := range p.held {
		if view.Stops[attempt] {
			j.Cancel(ErrStopped)
		} else if !view.Held[attempt] || p.known[j.Sweep].Cancelled {
			j.Cancel(nil)
		}
		if j.claimed.After(newest) {
			newest = j.claimed
		}
	}
	if time.Since(newest) > longestWait {
		p.giveBack()
	}
	return nil
}

// othersAtWork reports whether other workers hold runs of the chosen sweeps, and whether they show signs of life.
func (p *scheduler) othersAtWork() (active, suspended bool) {
	for _, s := range p.sweeps {
		// Runs that were free at the last look, and could not be claimed, went to a worker that it did not see.
		active = active || s.queued && len(s.others) == 0
		for _, worker := range s.others {
			if latest := p.db.LastBeat(worker); latest != p.beats[worker].value || p.beats[worker].seen.IsZero() {
				p.beats[worker] = beat{latest, time.Now()}
			}
			silent := time.Since(p.beats[worker].seen) > silence
			active = active || !silent
			suspended = suspended || silent
		}
	}
	return active, suspended
}

// A beat is another worker's latest sign of life, and when it was first seen.
type beat struct {
	value int64
	seen  time.Time
}
