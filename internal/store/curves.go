package store

import (
	"context"
	"maps"
	"math"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// An attempt's curve replaces that of earlier attempts from its own first step on.
// So a program that starts again gets a new curve, and one that goes on from a checkpoint keeps the whole.

// Report stores the progress of attempts that may still finish.
func (e Exchange) Report(all []run.Progress) {
	for _, p := range all {
		if e.q.count(`claims WHERE run = ? AND attempt = ?`, p.Run, p.Attempt) == 0 {
			continue
		}
		if p.Log != "" {
			e.q.put(`INSERT OR REPLACE INTO logs VALUES (?, ?, ?)`, p.Run, p.Attempt, p.Log)
		}
		if p.Restarted {
			e.q.exec(`DELETE FROM checkpoints WHERE run = ?`, p.Run)
		}
		if p.Continues {
			e.q.clearFromFirstSteps(p.Run, p.Points, p.Started)
		}
		e.q.addPoints(p.Run, p.Points)
	}
}

func (q *session) storeCurve(f run.Finish) {
	if f.Restarted {
		q.exec(`DELETE FROM checkpoints WHERE run = ?`, f.Run)
	}
	if f.Continues || f.Streamed {
		q.clearFromFirstSteps(f.Run, f.Curve, map[string]bool{})
	}
	q.addPoints(f.Run, f.Curve)
	if f.Ending == run.Pruned {
		q.exec(`DELETE FROM checkpoints WHERE run = ? AND step > ?`, f.Run, f.PrunedAt)
	}
}

func (q *session) clearFromFirstSteps(run int64, points []run.Checkpoint, started map[string]bool) {
	for _, c := range points {
		if !started[c.Metric] {
			started[c.Metric] = true
			q.exec(`DELETE FROM checkpoints WHERE run = ? AND metric = ? AND step >= ?`, run, c.Metric, c.Step)
		}
	}
}

// addPoints lets the later of two values for one step count.
func (q *session) addPoints(run int64, points []run.Checkpoint) {
	if len(points) == 0 {
		return
	}
	rows := q.batch(`INSERT OR REPLACE INTO checkpoints`, 4)
	for _, c := range points {
		rows.add(run, c.Metric, value.Number(c.Step), finiteOrNull(c.Value))
	}
	rows.flush()
}

// withLastPoints gives each metric of a run's curve that has no final value its last one.
func (q *session) withLastPoints(run int64, final map[string]any) map[string]any {
	metrics := map[string]any{}
	var name string
	var last float64
	for range q.query(`SELECT metric, value, max(step) FROM checkpoints WHERE run = ? GROUP BY metric`,
		run).into(&name, (*number)(&last), new(any)) {
		metrics[name] = last
	}
	maps.Copy(metrics, final)
	return metrics
}

// CurveEnds returns the first and the last step of a run's curve, or nil if it has fewer than two.
func (s *Store) CurveEnds(ctx context.Context, run int64, metric string) (ends []float64, err error) {
	err = s.read(ctx, func(q *session) {
		var first, last number
		q.query(`SELECT min(step), max(step) FROM checkpoints WHERE run = ? AND metric = ?`, run, metric).first(&first, &last)
		if first < last {
			ends = []float64{float64(first), float64(last)}
		}
	})
	return ends, err
}

// ValuesFrom returns the first value at or past a step, of each of some runs that has a finite one there.
func (s *Store) ValuesFrom(ctx context.Context, runs []int64, metric string, step float64) (values []float64, err error) {
	err = s.read(ctx, func(q *session) {
		var y float64
		for range q.query(`SELECT y FROM (SELECT (SELECT value FROM checkpoints WHERE run = wanted.value AND metric = ? AND step >= ?
			ORDER BY step) AS y
			FROM json_each(?) wanted) WHERE y NOTNULL`, metric, step, value.JSON(runs)).into(&y) {
			values = append(values, y)
		}
	})
	return values, err
}

// A Curve is one metric of one run against the step.
type Curve struct {
	Steps, Values []float64
}

// Curve returns at most about so many points of a run's curve: all if they are few, and else the first, the last,
// and the extremes and gaps of each stretch between.
func (s *Store) Curve(ctx context.Context, runID, metric string, most int) (c Curve, err error) {
	err = s.read(ctx, func(q *session) {
		var step, y float64
		for range q.query(`SELECT step, value FROM checkpoints WHERE run = (SELECT id FROM runs WHERE run_id = ?) AND metric = ?
			ORDER BY step`, runID, metric).
			into((*number)(&step), (*number)(&y)) {
			c.Steps = append(c.Steps, step)
			c.Values = append(c.Values, y)
		}
	})
	return c.thinned(most), err
}

func (c Curve) thinned(most int) (kept Curve) {
	stretch := 2 * len(c.Steps) / most
	if stretch <= 2 {
		return c
	}
	for start := 0; start < len(c.Steps); start += stretch {
		end := min(start+stretch, len(c.Steps))
		low := start
		high := start
		for i := start; i < end; i++ {
			if c.Values[i] < c.Values[low] {
				low = i
			}
			if c.Values[i] > c.Values[high] || math.IsNaN(c.Values[i]) {
				high = i
			}
		}
		for i := start; i < end; i++ {
			if i == low || i == high || i == 0 || i == len(c.Steps)-1 {
				kept.Steps = append(kept.Steps, c.Steps[i])
				kept.Values = append(kept.Values, c.Values[i])
			}
		}
	}
	return kept
}
