package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
)

// A Sweep is a named grid.
type Sweep struct {
	ID        int64
	Name      string
	Settings  settings.Sweep
	Points    int64
	Partial   bool // it holds only a shard of its grid
	Cancelled bool
	PlannedAt string
	Code      string // a hash of the files that its results rest on; empty if it runs no user's code, or is from before format 3

	plan, order             int64
	holder, grid            string
	spentSeconds, spentCost float64
}

// sweeps reads the sweeps of a schema, oldest first.
func (q *session) sweeps(schema string) []Sweep { return q.sweepsWhere(schema, "true") }

func (q *session) sweepNamed(name string) (Sweep, bool) {
	return named(q.sweepsWhere("main", "name = ?", name), name)
}

func (q *session) sweepsWhere(schema, condition string, args ...any) (all []Sweep) {
	var s Sweep
	var text string
	for range q.query(`SELECT id, name, settings, points, partial, cancelled, planned_at, plan, plan_order, holder, grid,
		spent_seconds, spent_cost, coalesce(code, '')
		FROM `+schema+`.sweeps WHERE `+condition+` ORDER BY id`, args...).into(
		&s.ID, &s.Name, &text, &s.Points, &s.Partial, &s.Cancelled, &s.PlannedAt,
		&s.plan, &s.order, &s.holder, &s.grid, &s.spentSeconds, &s.spentCost, &s.Code) {
		s.Settings = settings.Sweep{}
		q.fail(json.Unmarshal([]byte(text), &s.Settings))
		all = append(all, s)
	}
	return all
}

func named(all []Sweep, name string) (Sweep, bool) {
	if i := slices.IndexFunc(all, func(s Sweep) bool { return s.Name == name }); i >= 0 {
		return all[i], true
	}
	return Sweep{}, false
}

// Sweeps returns every sweep, oldest first.
func (s *Store) Sweeps(ctx context.Context) (all []Sweep, err error) {
	err = s.read(ctx, func(q *session) { all = q.sweeps("main") })
	return all, err
}

// Sweep returns the sweep of that name, or with no name the one planned last.
func (s *Store) Sweep(ctx context.Context, name string) (Sweep, error) {
	var found Sweep
	var ok bool
	err := s.read(ctx, func(q *session) { found, ok = q.sweepNamed(name) })
	if err != nil || ok {
		return found, err
	}
	all, err := s.Sweeps(ctx)
	switch {
	case err != nil:
		return Sweep{}, err
	case name == "" && len(all) == 0:
		return Sweep{}, fmt.Errorf("%s holds no sweep yet; `sweep run` plans one", s.name)
	case name == "":
		return slices.MaxFunc(all, func(a, b Sweep) int { return int(a.order - b.order) }), nil
	}
	var names []string
	for _, sweep := range all {
		names = append(names, sweep.Name)
	}
	return Sweep{}, usage.Errorf("%s has no sweep %q%s", s.name, name, suggest.Hint(name, names))
}

func (q *session) provenance(plan int64) (p run.Provenance) {
	q.query(`SELECT spec_text, spec_path, words, git_commit, version, host FROM plans WHERE id = ?`, plan).
		first(&p.SpecText, &p.SpecPath, &p.Words, &p.GitCommit, &p.Version, &p.Host)
	return p
}

// Provenance returns the plan that gave a sweep its present grid.
func (s *Store) Provenance(ctx context.Context, sweep Sweep) (p run.Provenance, err error) {
	err = s.read(ctx, func(q *session) { p = q.provenance(sweep.plan) })
	return p, err
}

// SetCancelled stops a sweep, or lets it go on. Workers notice within a moment.
func (s *Store) SetCancelled(ctx context.Context, sweep Sweep, cancelled bool) error {
	return s.write(ctx, func(q *session) { q.put(`UPDATE sweeps SET cancelled = ? WHERE id = ?`, cancelled, sweep.ID) })
}

// enqueue queues those of the chosen members m that are neither finished nor on a cluster.
// The plus keeps SQLite from reading every member through the index by run, only to have them in order.
func (q *session) enqueue(chosen string, args ...any) {
	q.exec(`INSERT OR REPLACE INTO queue
		SELECT run, sweep, (SELECT cost FROM runs WHERE id = run), count(*) FROM members m
		WHERE `+chosen+` AND run NOT IN (SELECT run FROM outcomes) AND run NOT IN (SELECT run FROM submitted)
		GROUP BY +run, sweep`, args...)
}

// reopen makes the runs in the table again pending. Their curves stay, since a program may go on from its checkpoint.
func (q *session) reopen() (runs int64) {
	runs = q.dropOutcomes("again")
	q.exec(`DELETE FROM checksums WHERE run IN again`)
	q.exec(`UPDATE runs SET failures = 0 WHERE id IN again`)
	q.enqueue(`run IN again`)
	return runs
}

// Retry makes a sweep's failed and stopped runs pending again, and returns how many there were.
func (s *Store) Retry(ctx context.Context, sweep Sweep) (runs int64, err error) {
	if sweep.Settings.Outside {
		return 0, usage.Errorf("the runs of %s were recorded or imported, so they cannot be queued", sweep.Name)
	}
	err = s.session(ctx, true, func(q *session) {
		q.write(func() {
			q.exec(`CREATE TEMP TABLE again AS SELECT run FROM outcomes o WHERE state <> 'done' AND state IN ('failed', 'stopped')
				AND EXISTS (SELECT 1 FROM members m WHERE m.run = o.run AND m.sweep = ?)`, sweep.ID)
			runs = q.reopen()
		})
	})
	return runs, err
}

// A Member is a point of a sweep, with its run.
type Member struct {
	Point, RunID, Task string
	Setup              *run.Setup
}

// Members returns those of a sweep, in its order.
func (s *Store) Members(ctx context.Context, sweep Sweep) (all []Member, err error) {
	err = s.read(ctx, func(q *session) {
		var m Member
		var setup int64
		for range q.query(`SELECT `+pointOfMember+`, run_id, `+taskOfRun+`, setup FROM members m CROSS JOIN runs x ON x.id = run
			WHERE sweep = ? ORDER BY position`, sweep.ID).into(&m.Point, &m.RunID, &m.Task, &setup) {
			m.Setup = q.setup(q.setups, setup)
			all = append(all, m)
		}
	})
	return all, err
}
