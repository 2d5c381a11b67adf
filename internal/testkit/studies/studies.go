// Package studies gives tests finished sweeps to work with.
package studies

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
	"github.com/sweep/sweep/sweep"
)

// Plan queues a spec in a new database.
func Plan(t testing.TB, text string) *sweep.DB {
	t.Helper()
	db, err := sweep.Open(t.Context(), filepath.Join(t.TempDir(), "sweep.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	Replan(t, db, text)
	return db
}

// Replan queues a spec in a database that exists.
func Replan(t testing.TB, db *sweep.DB, text string) sweep.Plan {
	t.Helper()
	spec, err := sweep.Load(sweep.Source{Text: text, Name: "study"})
	if err != nil {
		t.Fatal(err)
	}
	plan, err := db.Plan(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// Run plans a spec and works it off.
func Run(t testing.TB, text string) *sweep.DB {
	t.Helper()
	db := Plan(t, text)
	if _, err := db.Work(t.Context(), sweep.WorkOptions{}); err != nil {
		t.Fatal(err)
	}
	return db
}

// Stored returns the store behind a database, and the sweep planned last.
func Stored(t testing.TB, db *sweep.DB) (*store.Store, store.Sweep) {
	t.Helper()
	found, err := store.Of(db).Sweep(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	return store.Of(db), found
}

// Echo is a solver that returns its parameter out_NAME as the metric NAME, so that a spec can derive any result.
type Echo struct{}

// Describe implements solver.Solver.
func (Echo) Describe() solver.Info { return solver.Info{Name: "echo", Version: 1, Open: true} }

// Resolve implements solver.Solver.
func (Echo) Resolve(p solver.Point) (solver.Task, error) { return solver.Task{Params: p.Values}, nil }

// Solve implements solver.Solver.
func (Echo) Solve(_ context.Context, task solver.Task, _ solver.Run) (solver.Result, error) {
	result := solver.Result{Metrics: solver.Values{}}
	for name, v := range task.Params {
		if metric, ok := strings.CutPrefix(name, "out_"); ok {
			result.Metrics[metric], _ = value.Float(v)
		}
	}
	return result, nil
}

// Open returns a stored sweep as reports read it.
func Open(t testing.TB, db *store.Store, found store.Sweep) *series.Study {
	t.Helper()
	study, err := series.Open(t.Context(), db, found)
	if err != nil {
		t.Fatal(err)
	}
	return study
}
