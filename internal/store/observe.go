package store

import (
	"context"
	"errors"
	"math"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// An Observation is a grid point with the numbers that a report asked for.
type Observation struct {
	Run    int64
	Point  string
	State  string // a running run counts as pending
	Setup  *run.Setup
	Slope  float64   // NaN if there is no theory
	Values []float64 // NaN where there is no number; reused between calls
}

const (
	theoryJoin = ` LEFT JOIN theories t ON t.sweep = m.sweep AND t.position = m.position AND t.run = m.run `
	memberJoin = ` FROM members m CROSS JOIN runs x ON x.id = m.run LEFT JOIN outcomes o ON o.run = m.run` + theoryJoin
)

var builtInColumns = map[string]string{
	"seconds":           "o.seconds",
	"theoretical_rate":  "iif(t.run IS NULL, x.theoretical_rate, t.rate)",
	"theoretical_slope": "iif(t.run IS NULL, x.theoretical_slope, t.slope)",
	"run_id":            "x.run_id",
	"state":             "coalesce(o.state, (SELECT " + orphanMark + " FROM claims WHERE run = m.run), 'pending')",
	"error":             "o.error",
	"code": `(SELECT substr(coalesce(e.code, iif(e.accepted ISNULL AND o.state IN ` + counted + `,
		(SELECT code FROM sweeps WHERE id = m.sweep), NULL), e.snapshot), 1, 10) FROM executions e WHERE e.run = o.run)`,
	"finished_at": "o.finished_at",
	"tags":        "(SELECT tags FROM marks WHERE kind = 'run' AND name = x.run_id)",
	"note":        "(SELECT note FROM marks WHERE kind = 'run' AND name = x.run_id)",
}

// number scans a column that may hold anything.
type number float64

func (n *number) Scan(v any) error {
	x, ok := value.Float(v)
	*n = number(x)
	if !ok {
		*n = number(math.NaN())
	}
	return nil
}

// Observe visits each point of a sweep that meets a condition, in the grid's order, with the named numbers.
// The condition is SQL, as in a [Listing].
func (s *Store) Observe(ctx context.Context, sweep Sweep, where string, fields []names.Field, visit func(*Observation) error) error {
	o := Observation{Values: make([]float64, len(fields))}
	var setup int64
	columns := []string{
		"m.run",
		pointOfMember,
		"coalesce(o.state, 'pending')",
		"coalesce(t.setup, x.setup)",
		builtInColumns["theoretical_slope"],
	}
	into := []any{&o.Run, &o.Point, &o.State, &setup, (*number)(&o.Slope)}
	for i, f := range fields {
		columns = append(columns, Column(f))
		into = append(into, (*number)(&o.Values[i]))
	}
	return s.read(ctx, func(q *session) {
		query := `SELECT ` + strings.Join(columns, ", ") + memberJoin + q.chosen(sweep, where) + ` ORDER BY m.position`
		for range q.query(query, sweep.ID).into(into...) {
			o.Setup = q.setup(q.observed, setup)
			if q.err == nil {
				q.fail(visit(&o))
			}
		}
	})
}

// ObserveCurves visits one metric's curve in each of a sweep's runs that has not failed, and that meets a condition.
func (s *Store) ObserveCurves(ctx context.Context, sweep Sweep, where, metric, by string, visit func(point string, c Curve)) error {
	return s.read(ctx, func(q *session) {
		var id int64
		var point string
		for range q.query(`SELECT m.run, `+pointOfMember+memberJoin+q.chosen(sweep, where)+`
			AND (o.state IN ('done', 'diverged') OR o.run ISNULL AND m.run IN (SELECT run FROM claims)) ORDER BY m.position`, sweep.ID).
			into(&id, &point) {
			visit(point, q.curve(id, metric, by))
		}
	})
}

// chosen returns the WHERE clause for a sweep's members. Its one parameter is the sweep's id.
func (q *session) chosen(sweep Sweep, where string) string {
	if where == "" {
		return `WHERE m.sweep = ?`
	}
	return q.withOrphans(sweep)(`WHERE m.sweep = ? AND (` + where + `)`)
}

// A Task is what identifies a stored run.
type Task struct {
	RunID  string
	ID     string // the same for each run of these values, under any code
	Params map[string]any
}

// Tasks returns the tasks of some runs, in their order.
func (s *Store) Tasks(ctx context.Context, runs []int64) (tasks []Task, err error) {
	err = s.read(ctx, func(q *session) {
		var runID, id, text string
		for range q.query(`SELECT run_id, `+taskOfRun+`, `+paramsOfRun+`
			FROM json_each(?) wanted CROSS JOIN runs x ON x.id = wanted.value`,
			value.JSON(runs)).into(&runID, &id, &text) {
			params, err := value.ParseObject(text)
			q.fail(err)
			tasks = append(tasks, Task{runID, id, params})
		}
		if len(tasks) < len(runs) {
			q.fail(errors.New("the sweep was removed while it was being read"))
		}
	})
	return tasks, err
}
