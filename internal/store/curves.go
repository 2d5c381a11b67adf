package store

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"io"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/run"
)

// Report stores the progress of attempts that may still finish.
func (e Exchange) Report(all []run.Progress) {
	curves := e.q.curveWriter("")
	for _, p := range all {
		if e.q.count(`claims WHERE run = ? AND attempt = ?`, p.Run, p.Attempt) == 0 {
			continue
		}
		if p.Log != "" {
			e.q.put(`INSERT OR REPLACE INTO logs VALUES (?, ?, ?)`, p.Run, p.Attempt, p.Log)
		}
		e.q.storeProgress(p, curves)
	}
	curves.flush()
}

// storeProgress stores all of it but the log's short form, and returns where the run's curves have then come to.
func (q *session) storeProgress(p run.Progress, curves *curveWriter) *tail {
	for _, part := range p.LogParts {
		q.put(`INSERT INTO log_parts SELECT ?1, ?2, coalesce(max(part), 0) + 1, ?3 FROM log_parts WHERE run = ?1 AND attempt = ?2`,
			p.Run, p.Attempt, part)
	}
	if p.Restarted {
		q.dropCurves(p.Run)
	}
	if p.Continues {
		q.cutCurves(p.Run, p.Points, p.Started)
	}
	t := &tail{}
	if p.Continues || p.Streamed {
		t = q.tailOf(p.Run)
	}
	curves.add(p.Run, t, p.Points)
	if isUsers(p.Setup) {
		for metric := range t.ends {
			q.noteName(p.Setup, "curve", metric)
		}
	}
	return t
}

// A Curve is one metric of one run against the step, or against what takes its place.
type Curve struct {
	Steps, Values []float64
}

// The things that a curve can go by, beside another metric.
const (
	ByStep     = "step"
	BySequence = "sequence"
)

// curve reads one. Where a place comes again, as after a rollback, the later value counts.
// A curve whose points all have one step goes by their order.
func (q *session) curve(id int64, metric, by string) (c Curve) {
	x := "step"
	args := []any{id, metric}
	switch by {
	case "", ByStep:
	case BySequence:
		x = "sequence"
	default:
		x = `(SELECT ` + pointValue + ` FROM` + allPoints + `WHERE run = ?1 AND metric = ?3 AND sequence <= own.sequence
			ORDER BY sequence DESC)`
		args = append(args, by)
	}
	var step, y float64
	rising := true
	for range q.query(`SELECT `+x+`, y FROM (SELECT sequence, step, `+pointValue+` AS y FROM`+allPoints+`WHERE run = ?1 AND metric = ?2) own
		ORDER BY sequence`, args...).into((*number)(&step), (*number)(&y)) {
		if !math.IsNaN(step) {
			rising = rising && (c.Steps == nil || step > c.Steps[len(c.Steps)-1])
			c.Steps = append(c.Steps, step)
			c.Values = append(c.Values, y)
		}
	}
	if rising {
		return c
	}
	return c.inOrder()
}

func (c Curve) inOrder() (sorted Curve) {
	order := make([]int, len(c.Steps))
	stepless := slices.Min(c.Steps) == slices.Max(c.Steps)
	for i := range order {
		if order[i] = i; stepless {
			c.Steps[i] = float64(i + 1)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(c.Steps[a], c.Steps[b]) })
	for k, i := range order {
		if k+1 == len(order) || c.Steps[order[k+1]] != c.Steps[i] {
			sorted.Steps = append(sorted.Steps, c.Steps[i])
			sorted.Values = append(sorted.Values, c.Values[i])
		}
	}
	return sorted
}

// EachCurve visits one metric's curve in each of some runs, with the run's place in the list.
func (s *Store) EachCurve(ctx context.Context, runs []int64, metric, by string, visit func(i int, c Curve)) error {
	return s.read(ctx, func(q *session) {
		for i, id := range runs {
			if c := q.curve(id, metric, by); q.err == nil {
				visit(i, c)
			}
		}
	})
}

// Curve returns at most about so many points of a run's curve, as Thinned does.
func (s *Store) Curve(ctx context.Context, runID, metric, by string, most int) (c Curve, err error) {
	err = s.read(ctx, func(q *session) {
		var id int64
		q.query(`SELECT id FROM runs WHERE run_id = ?`, runID).first(&id)
		c = q.curve(id, metric, by)
	})
	return c.Thinned(most), err
}

// Thinned keeps all points if they are few, and else the first, the last, and the extremes and a gap of each stretch between.
func (c Curve) Thinned(most int) (kept Curve) {
	for _, i := range Extremes(c.Values, most) {
		kept.Steps = append(kept.Steps, c.Steps[i])
		kept.Values = append(kept.Values, c.Values[i])
	}
	return kept
}

// Extremes returns the places of the values that Thinned keeps.
func Extremes(values []float64, most int) (places []int) {
	stretch := 1
	if len(values) > most {
		stretch = (2*len(values) + most - 1) / most
	}
	for start := 0; start < len(values); start += stretch {
		end := min(start+stretch, len(values))
		low, high := start, start
		gap := -1
		for i := start; i < end; i++ {
			if values[i] < values[low] || math.IsNaN(values[low]) {
				low = i
			}
			if values[i] > values[high] || math.IsNaN(values[high]) {
				high = i
			}
			if math.IsNaN(values[i]) && gap < 0 {
				gap = i
			}
		}
		for i := start; i < end; i++ {
			if i == low || i == high || i == gap || i == 0 || i == len(values)-1 {
				places = append(places, i)
			}
		}
	}
	return places
}

// WriteLongLog writes an attempt's whole log from one of its parts on, and returns how many parts it has. A short log has none.
func (s *Store) WriteLongLog(ctx context.Context, w io.Writer, runID, attempt string, from int) (parts int, err error) {
	parts = from
	err = s.read(ctx, func(q *session) {
		var zipped []byte
		for range q.query(`SELECT part, zipped FROM log_parts WHERE run = (SELECT id FROM runs WHERE run_id = ?) AND attempt = ?
			AND part > ? ORDER BY part`, runID, attempt, from).into(&parts, &zipped) {
			text, err := gzip.NewReader(bytes.NewReader(zipped))
			if q.fail(err); err == nil {
				_, err = io.Copy(w, text)
				q.fail(err)
			}
		}
	})
	return parts, err
}
