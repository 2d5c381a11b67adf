package sweep

import (
	"context"
	"slices"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/memory"
)

const mostQueryMemory = 1 << 30

// A Query is one statement of read-only SQL.
type Query struct {
	SQL    string
	Params map[string]any // for each :name
	Header func(columns []string) error
	Row    func(values []any) error // they last only for the call
	Notice Notice
}

// Query runs a statement on the views, and streams its rows. It may not return at once when ctx ends.
func (db *DB) Query(ctx context.Context, q Query) error {
	budget, err := memory.Budget()
	if err != nil {
		return err
	}
	mistaken, err := db.store().Mistaken(ctx, q.SQL)
	if err != nil {
		return err
	}
	for _, axis := range mistaken {
		q.Notice.say("warning: SQL ignores case, so in results %s is a built-in column, and not your axis; "+
			"for that, select from wide, or write point ->> '%[1]s'", axis)
	}
	return db.store().Query(ctx, q.SQL, q.Params, min(mostQueryMemory, budget/4), q.Header, q.Row)
}

// ViewColumns returns the columns of one of the views results, curves, run_attempts and parameters.
func ViewColumns(view string) []string { return slices.Clone(store.ViewColumns[view]) }
