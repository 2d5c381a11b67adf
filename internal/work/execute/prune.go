package execute

import (
	"slices"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
)

// A referee holds a run's curve to its hurdles. It judges each by the first point at or past its step,
// so the verdict does not depend on how soon the run can be stopped.
type referee struct {
	*settings.Hurdles
	next   int
	pruned bool
	at     float64 // the step of the point that failed
	rejoin bool    // the next point is the first of an attempt that may go on from a checkpoint

	steps   []float64       // of the curve so far, where hurdles count its points
	counter run.Checkpoint  // the last value of the metric that they count by
	waiting *run.Checkpoint // for that metric's value at its step
}

// see reports whether the point is still a part of the run's curve.
func (r *referee) see(c run.Checkpoint) (kept bool) {
	switch {
	case r.By == "" || r.By == "sequence":
		if c.Metric == r.Metric {
			r.judge(c, r.place(c))
		}
	case c.Metric == r.By:
		r.counter = c
	case c.Metric == r.Metric:
		r.judgeWaiting()
		r.waiting = &c
	}
	if r.waiting != nil && (r.counter.Metric != "" && r.counter.Step == r.waiting.Step || c.Step != r.waiting.Step) {
		r.judgeWaiting()
	}
	return !r.pruned || c.Step == r.at
}

func (r *referee) place(c run.Checkpoint) float64 {
	if r.By == "" {
		return c.Step
	}
	earlier, _ := slices.BinarySearch(r.steps, c.Step) // a rollback takes points back
	r.steps = append(r.steps[:earlier], c.Step)
	return float64(len(r.steps))
}

func (r *referee) judgeWaiting() {
	if r.waiting != nil && r.counter.Metric != "" {
		r.judge(*r.waiting, r.counter.Value)
	}
	r.waiting = nil
}

func (r *referee) judge(c run.Checkpoint, place float64) {
	for ; !r.pruned && r.next < len(r.Steps) && place >= r.Steps[r.next]; r.next++ {
		passes := !r.Maximize && c.Value <= r.Limits[r.next] || r.Maximize && c.Value >= r.Limits[r.next]
		missed := r.rejoin && place > r.Steps[r.next] // a kill took the point that counts
		if !passes && !missed {
			r.pruned, r.at = true, c.Step
		}
	}
	r.rejoin = false
}

// watchHurdles gives a job that has hurdles a referee, who first sees the curve of earlier attempts.
func (j *Job) watchHurdles() {
	if j.Setup.Hurdles == nil {
		return
	}
	j.referee = &referee{Hurdles: j.Setup.Hurdles}
	for _, c := range j.Earlier {
		j.referee.see(c)
	}
	j.referee.rejoin = j.Continues
	j.Feed.watch = func(c run.Checkpoint) bool {
		kept := j.referee.see(c)
		if j.referee.pruned {
			j.cancel(run.ErrPruned)
		}
		return kept
	}
}
