package store

import (
	"context"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// A Row is one row of the results view, with its JSON still text.
type Row struct {
	Sweep, Error, FinishedAt, Point, Metrics, Code *string
	RunID, Solver, State, Params                   string
	Rate, Slope, Seconds                           *float64
}

const rowColumns = `sweep, run_id, solver, state, error, theoretical_rate, theoretical_slope, seconds, finished_at,
	point, params, metrics, code`

func (r *Row) fields() []any {
	return []any{
		&r.Sweep,
		&r.RunID,
		&r.Solver,
		&r.State,
		&r.Error,
		&r.Rate,
		&r.Slope,
		&r.Seconds,
		&r.FinishedAt,
		&r.Point,
		&r.Params,
		&r.Metrics,
		&r.Code,
	}
}

// A Scanner reads all rows of one sweep, or of the whole database. Each of its methods sees the same snapshot.
type Scanner struct {
	q     *session
	sweep string
}

// Scan lends use a Scanner of the named sweep, or with no name of the whole database.
func (s *Store) Scan(ctx context.Context, sweep string, use func(Scanner) error) error {
	return s.read(ctx, func(q *session) { q.fail(use(Scanner{q, sweep})) })
}

// Rows visits each row.
func (s Scanner) Rows(visit func(Row) error) error {
	rows := s.q.query(`SELECT ` + rowColumns + ` FROM results`)
	if s.sweep != "" {
		rows = s.q.query(rows.query+` WHERE sweep = ?`, s.sweep)
	}
	var row Row
	for range rows.into(row.fields()...) {
		if err := visit(row); err != nil {
			return err
		}
	}
	return s.q.err
}

// An Attempt is one try at a run, with the worker that made it.
type Attempt struct {
	ID, Ending, StartedAt, FinishedAt, Kernel, Error, Log string
	Host, Version, Platform                               string
	PID                                                   int64
}

// A Detail is all that is known of one run.
type Detail struct {
	Row
	Sweeps     []string
	Setup      *run.Setup
	Provenance run.Provenance
	Attempts   []Attempt
	Curve      []run.Checkpoint // by metric, each in the order of its reports
	Execution
	Reads      run.Files
	Superseded []string // the metrics that it had under earlier code, as JSON
	Annotations
}

// An Execution says how the latest attempt at a user's code was made.
type Execution struct{ Snapshot, Accepted, Command, Warnings string }

// Run finds a run by the start of its id.
func (s *Store) Run(ctx context.Context, prefix string) (Detail, error) {
	return s.detail(ctx, prefix, true)
}

// Brief is Run without the curve.
func (s *Store) Brief(ctx context.Context, prefix string) (Detail, error) {
	return s.detail(ctx, prefix, false)
}

func (s *Store) detail(ctx context.Context, prefix string, withCurve bool) (d Detail, err error) {
	prefix = strings.ToLower(prefix)
	err = s.read(ctx, func(q *session) {
		var id, setup, plan int64
		var matches []string
		for range q.query(`SELECT id, run_id, solver, `+paramsOfRun+`, setup, plan FROM runs x WHERE run_id >= ?1
			AND run_id < ?1 || 'g' LIMIT 2`, prefix).
			into(&id, &d.RunID, &d.Solver, &d.Params, &setup, &plan) {
			matches = append(matches, d.RunID)
		}
		if len(matches) == 0 {
			q.fail(usage.Errorf("no run's id starts with %q; `sweep runs` lists them", prefix))
		} else if len(matches) > 1 {
			q.fail(usage.Errorf("%q starts several ids, such as %s; give more of it", prefix, strings.Join(matches, " and ")))
		}
		d.State = run.Pending
		d.Setup = q.setup(map[int64]*run.Setup{}, setup)
		d.Provenance = q.provenance(plan)
		for range q.query(`SELECT `+rowColumns+` FROM results WHERE run_id = ?`, d.RunID).into(d.fields()...) {
			if d.Sweep != nil && !slices.Contains(d.Sweeps, *d.Sweep) {
				d.Sweeps = append(d.Sweeps, *d.Sweep)
			}
		}
		if withCurve {
			for _, c := range q.eachPoint(id) {
				d.Curve = append(d.Curve, c)
			}
			slices.SortStableFunc(d.Curve, func(a, b run.Checkpoint) int { return strings.Compare(a.Metric, b.Metric) })
		}
		q.query(
			`SELECT coalesce(snapshot, ''), coalesce(accepted ->> '$[#-1]', ''), coalesce(command, ''), coalesce(warnings, '')
				FROM executions
				WHERE run = ?`,
			id,
		).
			first(
				&d.Snapshot,
				&d.Accepted,
				&d.Command,
				&d.Warnings,
			)
		d.Reads = q.snapshot(d.Snapshot)
		var metrics string
		for range q.query(`SELECT metrics FROM superseded WHERE run = ?`, id).into(&metrics) {
			d.Superseded = append(d.Superseded, metrics)
		}
		var a Attempt
		for range q.query(`SELECT a.id, ending, a.started_at, finished_at, coalesce(kernel, ''), coalesce(error, ''), coalesce(log, ''),
			host, version, platform, pid
			FROM (SELECT id, worker, ending, started_at, finished_at, kernel, error, (SELECT log FROM logs WHERE run = ?1
			AND attempt = id) AS log
			      FROM attempts WHERE run = ?1
			      UNION ALL SELECT attempt, worker, 'running', started_at, '', NULL, NULL, (SELECT log FROM logs WHERE run = ?1
				AND attempt = c.attempt)
			      FROM claims c WHERE run = ?1) a
			JOIN workers w ON w.id = a.worker ORDER BY 3`, id).
			into(&a.ID, &a.Ending, &a.StartedAt, &a.FinishedAt, &a.Kernel, &a.Error, &a.Log, &a.Host, &a.Version, &a.Platform, &a.PID) {
			d.Attempts = append(d.Attempts, a)
		}
		d.Annotations = q.annotations(Subject{RunKind, d.RunID})
		var worker string
		if q.query(`SELECT worker FROM claims WHERE run = ?`, id).first(&worker) && !s.alive(worker) && len(d.Attempts) > 0 {
			d.State = run.Pending
			if d.Setup.Outside {
				d.State = run.Lost
			}
			d.Attempts[len(d.Attempts)-1].Ending = run.Lost
		}
	})
	return d, err
}

// CurveNames returns the metrics that any of some runs has a curve of.
func (s *Store) CurveNames(ctx context.Context, runIDs []string) (metrics []string, err error) {
	err = s.read(ctx, func(q *session) {
		metrics = q.texts(`SELECT DISTINCT metric FROM json_each(?) wanted CROSS JOIN runs x ON run_id = wanted.value
			CROSS JOIN curve_ends ON run = x.id ORDER BY 1`, value.JSON(runIDs))
	})
	return metrics, err
}

// A Failure is an error message with the runs that ended in it.
type Failure struct {
	Error        string
	RunID, Point string // of one of them
	Runs         int64
}

// Failures returns a sweep's most frequent errors.
func (s *Store) Failures(ctx context.Context, sweep Sweep, limit int) (failures []Failure, err error) {
	err = s.read(ctx, func(q *session) {
		var f Failure
		for range q.query(`SELECT error, (SELECT run_id FROM runs WHERE id = example), point, runs FROM (
			SELECT coalesce(error, '') AS error, min(run) AS example, `+pointOfMember+` AS point, count(*) AS runs
			FROM outcomes INDEXED BY outcomes_not_done CROSS JOIN members m INDEXED BY members_by_run USING (run)
			WHERE state <> 'done' AND state = 'failed' AND m.sweep = ? GROUP BY 1 ORDER BY 3 DESC, 2 LIMIT ?)`, sweep.ID, limit).
			into(&f.Error, &f.RunID, &f.Point, &f.Runs) {
			failures = append(failures, f)
		}
	})
	return failures, err
}

// Doubts returns the most frequent warnings of a sweep's runs.
func (s *Store) Doubts(ctx context.Context, sweep Sweep, limit int) (doubts []Failure, err error) {
	err = s.read(ctx, func(q *session) {
		var f Failure
		for range q.query(`SELECT warnings, (SELECT run_id FROM runs WHERE id = example), runs FROM (
			SELECT warnings, min(run) AS example, count(*) AS runs FROM executions e
			WHERE warnings IS NOT NULL AND EXISTS (SELECT 1 FROM members INDEXED BY members_by_run WHERE run = e.run AND sweep = ?)
			GROUP BY substr(warnings, 1, 40) ORDER BY 3 DESC, 2 LIMIT ?)`, sweep.ID, limit).into(&f.Error, &f.RunID, &f.Runs) {
			doubts = append(doubts, f)
		}
	})
	return doubts, err
}
