package sweep

import (
	"context"
	"errors"
	"iter"
	"math"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// The states of a run.
const (
	Pending  = run.Pending
	Running  = run.Running
	Done     = run.Done
	Diverged = run.Diverged
	Failed   = run.Failed
	Pruned   = run.Pruned
	Stopped  = run.Stopped
	Lost     = run.Lost
)

// A Result is one row of the view results. A number that it lacks is NaN.
type Result struct {
	Run
	State, Error                      string
	Metrics                           solver.Values // nil until the run has finished
	TheoreticalRate, TheoreticalSlope float64
	Seconds                           float64
}

var errStopped = errors.New("the caller has seen enough")

// Results yields each point of a sweep, or with no name of the one planned last, from one snapshot.
// An error ends the sequence.
func (db *DB) Results(ctx context.Context, sweep string) iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		found, err := db.store().Sweep(ctx, sweep)
		if err != nil {
			yield(Result{}, err)
			return
		}
		stopped := false
		err = db.store().Scan(ctx, found.Name, func(scanner store.Scanner) error {
			return scanner.Rows(func(row store.Row) error {
				result, err := resultOf(&row)
				stopped = err == nil && !yield(result, nil)
				if stopped {
					return errStopped
				}
				return err
			})
		})
		if err != nil && !stopped {
			yield(Result{}, err)
		}
	}
}

func resultOf(row *store.Row) (r Result, err error) {
	object := func(text *string) solver.Values {
		if text == nil {
			return nil
		}
		parsed, fault := value.ParseObject(*text)
		err = errors.Join(err, fault)
		return exported(parsed)
	}
	number := func(x *float64) float64 {
		if x == nil {
			return math.NaN()
		}
		return *x
	}
	r = Result{
		Run:   Run{RunID: row.RunID, Solver: row.Solver, Coordinates: object(row.Point), Params: object(&row.Params)},
		State: row.State, Metrics: object(row.Metrics),
		TheoreticalRate: number(row.Rate), TheoreticalSlope: number(row.Slope), Seconds: number(row.Seconds),
	}
	if row.Error != nil {
		r.Error = *row.Error
	}
	return r, err
}

// Curve returns the checkpoints of a run, by metric and step. The start of its id will do.
func (db *DB) Curve(ctx context.Context, runID string) ([]solver.Checkpoint, error) {
	detail, err := db.store().Run(ctx, runID)
	return detail.Curve, err
}

// exported gives values only the types that a caller can name.
func exported(values map[string]any) solver.Values {
	value.ReplaceReals(values, func(x float64) any { return x })
	return values
}
