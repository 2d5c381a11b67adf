package reports

import (
	"cmp"
	"context"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/report/listing"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/internal/work/slurm"
	"github.com/sweep/sweep/sweep"
)

// Status has a row for each of the named sweeps, or of all. It asks Slurm about their jobs.
func Status(ctx context.Context, db *sweep.DB, names ...string) (*Table, error) {
	all, err := store.Of(db).Status(ctx, names...)
	if err != nil {
		return nil, err
	}
	jobs, err := slurm.Describe(ctx, store.Of(db))
	return report.Status(all, jobs), err
}

// RunsOptions are the flags of `sweep runs`.
type RunsOptions struct {
	Sweep, Where string
	Sort         string // a name, after - for descending order
	Columns      []string
	Limit        int  // 0 for all
	Whole        bool // without Columns, show every axis and metric
}

// Runs lists a sweep's runs.
func Runs(ctx context.Context, db *sweep.DB, o RunsOptions) (*Table, error) {
	if o.Limit < 0 {
		return nil, usage.Errorf("--limit is %d, but must not be negative", o.Limit)
	}
	found, err := store.Of(db).Sweep(ctx, o.Sweep)
	if err != nil {
		return nil, err
	}
	wanted := listing.Options{Where: o.Where, Sort: o.Sort, Columns: o.Columns, Limit: cmp.Or(o.Limit, math.MaxInt32), Whole: o.Whole}
	page, err := listing.List(ctx, store.Of(db), found, wanted)
	if err != nil {
		return nil, err
	}
	t := page.Table
	t.Title = found.Name + ": " + value.Count(page.Matches, "run")
	if o.Where != "" {
		t.Title += " of " + humanize.Comma(found.Points) + ", where " + o.Where
	}
	if int64(len(t.Rows)) < page.Matches {
		t.Notes = []string{"These are the first " + humanize.Comma(int64(len(t.Rows))) + "; --limit 0 shows all."}
	}
	t.Columns[0].Style = table.ID
	return t, nil
}

// A Description is all that is known of one run.
type Description struct {
	Tables        []*Table // for people
	Record        *Table   // the same as one row, for programs
	Log, LogTitle string   // of the last attempt that has one
}

// Describe lays out one run.
func Describe(ctx context.Context, db *sweep.DB, runID string) (Description, error) {
	detail, err := store.Of(db).Run(ctx, runID)
	if err != nil {
		return Description{}, err
	}
	d := report.Describe(store.Of(db), detail)
	return Description{Tables: d.Tables, Record: d.Record, Log: d.Log, LogTitle: d.LogTitle}, nil
}

// Files lists those that a run wrote into its folder, and names that folder.
func Files(ctx context.Context, db *sweep.DB, runID string) (files *Table, folder string, err error) {
	found, err := store.Of(db).Brief(ctx, runID)
	if err != nil {
		return nil, "", err
	}
	return report.Files(store.Of(db), found.RunID, math.MaxInt), store.Of(db).Folder(found.RunID), nil
}

// A Comparison says how two runs or two sweeps differ.
type Comparison struct {
	Tables []*Table // of the parameters, and of the metrics
	Code   string   // a diff, or why there is none
	Record *Table   // all of that as one table, for programs
}

// Compare compares two sweeps, or two runs.
func Compare(ctx context.Context, db *sweep.DB, a, b string) (Comparison, error) {
	first, err := store.Of(db).Subject(ctx, a)
	if err != nil {
		return Comparison{}, err
	}
	second, err := store.Of(db).Subject(ctx, b)
	if err != nil {
		return Comparison{}, err
	}
	if first.Kind != second.Kind {
		return Comparison{}, usage.Errorf("%s is a %s, but %s is a %s; compare two of a kind", a, first.Kind, b, second.Kind)
	}
	compare := report.CompareRuns
	if first.Kind == store.SweepKind {
		compare = report.CompareSweeps
	}
	c, err := compare(ctx, store.Of(db), first.Name, second.Name)
	if err != nil {
		return Comparison{}, err
	}
	return Comparison{Tables: c.Tables, Code: c.Code, Record: c.Flat()}, nil
}

// OfRepetition sets the metrics of a stored run beside those that it has now.
func OfRepetition(r sweep.Repetition) *Table {
	t, _ := report.CompareMetrics(r.Stored, r.Now, "stored", "now")
	return t
}
