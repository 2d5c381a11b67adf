package store

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/value"
)

// An Observation is a grid point with the numbers that a report asked for.
type Observation struct {
	Run    int64
	Point  string
	State  string // a running run counts as pending
	Setup  *Setup
	Slope  float64   // NaN if there is no theory
	Values []float64 // NaN where there is no number; reused between calls
}

const memberJoin = ` FROM members m CROSS JOIN runs x ON x.id = m.run LEFT JOIN outcomes o ON o.run = m.run `

// field returns SQL for a name that may be a metric, a parameter or a coordinate, and adds its arguments.
func field(name string, args *[]any) string {
	switch name {
	case "excess_risk", "seconds":
		return "o." + name
	case "theoretical_rate", "run_id", "solver":
		return "x." + name
	}
	path := "$." + value.JSON(name)
	if slices.Contains(typedParams, name) {
		*args = append(*args, path)
		return "coalesce(x." + name + ", o.metrics ->> ?)"
	}
	*args = append(*args, path, path, path)
	return "coalesce(o.metrics ->> ?, m.point ->> ?, x.params ->> ?)"
}

// number scans a column that may hold anything.
type number float64

func (n *number) Scan(v any) error {
	x, ok := value.Float(v)
	if *n = number(x); !ok {
		*n = number(math.NaN())
	}
	return nil
}

// Observe visits each point of a sweep, in the grid's order, with the named numbers.
func (s *Store) Observe(ctx context.Context, sweep Sweep, names []string, visit func(*Observation) error) error {
	o := Observation{Values: make([]float64, len(names))}
	var setup int64
	var args []any
	columns := []string{"m.run", "m.point", "coalesce(o.state, 'pending')", "x.setup", "x.theoretical_slope"}
	into := []any{&o.Run, &o.Point, &o.State, &setup, (*number)(&o.Slope)}
	for i, name := range names {
		columns, into = append(columns, field(name, &args)), append(into, (*number)(&o.Values[i]))
	}
	return s.read(ctx, func(q *session) {
		setups := map[int64]*Setup{}
		for range q.query(`SELECT `+strings.Join(columns, ", ")+memberJoin+`WHERE m.sweep = ? ORDER BY m.position`, append(args, sweep.ID)...).into(into...) {
			if o.Setup = q.setup(setups, setup); q.err == nil {
				q.fail(visit(&o))
			}
		}
	})
}

// ObserveCurves visits one metric's checkpoints for each of a sweep's runs that are done or diverged.
func (s *Store) ObserveCurves(ctx context.Context, sweep Sweep, metric string, visit func(o *Observation, step float64) error) error {
	o := Observation{State: Done, Values: make([]float64, 1)}
	var step float64
	return s.read(ctx, func(q *session) {
		for range q.query(`SELECT m.point, o.state, c.step, c.value FROM members m CROSS JOIN outcomes o ON o.run = m.run
			CROSS JOIN checkpoints c ON c.run = m.run AND c.metric = ? WHERE m.sweep = ? AND o.state <> 'failed' ORDER BY m.position`, metric, sweep.ID).
			into(&o.Point, &o.State, &step, (*number)(&o.Values[0])) {
			q.fail(visit(&o, step))
		}
	})
}

// Names are the numbers that a sweep offers to reports.
type Names struct{ Params, Metrics, Curves []string }

// Names looks at about a thousand finished runs from all over a sweep.
func (s *Store) Names(ctx context.Context, sweep Sweep) (names Names, err error) {
	const probes = `WITH RECURSIVE starts (at) AS (SELECT 0 UNION ALL SELECT at + 1 + ?2 / 1000 FROM starts WHERE at < ?2),
		picked AS (SELECT (SELECT run FROM members WHERE sweep = ?1 AND position > at ORDER BY position) AS run FROM starts
			UNION SELECT run FROM (SELECT o.run FROM outcomes o CROSS JOIN members m INDEXED BY members_by_run USING (run) WHERE m.sweep = ?1 LIMIT 20)) `
	err = s.read(ctx, func(q *session) {
		list := func(query string) (names []string) {
			var name string
			for range q.query(probes+query+` ORDER BY 1`, sweep.ID, sweep.Points).into(&name) {
				names = append(names, name)
			}
			return names
		}
		names.Params = list(`SELECT DISTINCT key FROM picked CROSS JOIN runs x ON x.id = run, json_each(params) WHERE type IN ('integer', 'real')`)
		names.Metrics = list(`SELECT DISTINCT key FROM picked CROSS JOIN outcomes USING (run), json_each(metrics) WHERE type IN ('integer', 'real')`)
		names.Curves = list(`SELECT DISTINCT metric FROM picked CROSS JOIN checkpoints USING (run)`)
	})
	return names, err
}

// Members returns the stored tasks of runs, without their points and ids.
func (s *Store) Members(ctx context.Context, runs []int64) (members []Member, err error) {
	err = s.read(ctx, func(q *session) {
		setups := map[int64]*Setup{}
		for _, run := range runs {
			var m Member
			var setup int64
			q.query(`SELECT setup, params, cost, theoretical_slope, theoretical_rate FROM runs WHERE id = ?`, run).
				first(&setup, &m.ParamsJSON, &m.Cost, &m.Slope, &m.Rate)
			m.Setup = q.setup(setups, setup)
			members = append(members, m)
		}
	})
	return members, err
}
