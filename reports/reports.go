// Package reports reads a database for people: the reports of `sweep report`, lists and comparisons of runs, and pages.
package reports

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/sweep"
)

// Options are the flags of `sweep report`. The zero value asks for the rates of the sweep planned last.
type Options struct {
	Sweep  string
	Kind   string // any that `sweep report` has
	Metric string
	Where  string  // a condition on runs
	Width  float64 // of the picture, in inches

	X, Along, Theory    string // of rates
	From, To, Tolerance float64
	BestOver            []string
	Local               bool

	Rows  []string // of grid: any number of axes down the side, and one across the top
	Cols  string
	Lines bool

	Over     []string // of best
	Maximize bool

	Flags []Flag // any others, as the command line gives them
}

// A Flag is an option of a kind of report, by its name, with the text that a user would type.
type Flag struct{ Name, Text string }

// A Kind describes a kind of report: its Name, Usage, Example and Options.
type Kind = settings.Kind

// Kinds describes them all.
func Kinds() []Kind { return report.Kinds() }

func (o Options) settings() (settings.Report, error) {
	r := settings.Report{
		"kind": cmp.Or(o.Kind, "rates"), "metric": o.Metric, "where": o.Where, "width": o.Width,
		"x": o.X, "along": o.Along, "theory": o.Theory, "from": o.From, "to": o.To, "tolerance": o.Tolerance,
		"best_over": o.BestOver, "local": o.Local, "rows": o.Rows, "cols": o.Cols, "lines": o.Lines, "over": o.Over, "maximize": o.Maximize,
	}
	kind, err := report.KindNamed(r.Kind())
	if err != nil {
		return nil, err
	}
	for _, flag := range o.Flags {
		at := slices.IndexFunc(kind.Options, func(option settings.Option) bool { return option.Name == flag.Name })
		if at < 0 {
			return nil, usage.Errorf("a %s report has no option %q", kind.Name, flag.Name)
		}
		if err := kind.Options[at].Set(r, flag.Text); err != nil {
			return nil, usage.Errorf("--%w", err)
		}
	}
	return r, nil
}

func study(ctx context.Context, db *sweep.DB, name string) (*series.Study, error) {
	found, err := store.Of(db).Sweep(ctx, name)
	if err != nil {
		return nil, err
	}
	return series.Open(ctx, store.Of(db), found)
}

// A Table is the one model behind every tabular output. It has a Title, Columns, Rows and Notes.
type Table = table.Table

// A Report is a table with its picture.
type Report struct {
	Table *Table
	Plot  string // the file that its options name for the picture, if they do
	Unmet error  // why its check failed, if one was asked for

	made *report.Report
}

func wrap(made *report.Report) *Report {
	return &Report{Table: made.Table, Plot: made.Plot, Unmet: made.Unmet, made: made}
}

// Make makes a report. A sweep that is not finished gives one that says what is missing.
func Make(ctx context.Context, db *sweep.DB, o Options) (*Report, error) {
	options, err := o.settings()
	if err != nil {
		return nil, err
	}
	s, err := study(ctx, db, o.Sweep)
	if err != nil {
		return nil, err
	}
	made, err := report.Make(ctx, s, options)
	if err != nil {
		return nil, err
	}
	return wrap(made), nil
}

// shortTable is how many rows of means people are shown when they asked for no report.
const shortTable = 40

// Own makes the reports that `sweep run` prints: those of the spec, or else the default.
// With brief, a long table that the spec did not ask for is cut short. It may return some reports beside an error.
func Own(ctx context.Context, db *sweep.DB, name string, brief bool) (all []*Report, err error) {
	s, err := study(ctx, db, name)
	if err != nil {
		return nil, err
	}
	made, err := report.Own(ctx, s)
	for _, r := range made {
		if brief && r.Kind == "means" && len(s.Sweep.Settings.Reports) == 0 {
			r.Shorten(shortTable)
		}
		all = append(all, wrap(r))
	}
	return all, err
}

// Write renders the table as table, markdown, csv, json or latex.
func (r *Report) Write(w io.Writer, format string) error {
	format, err := table.ParseFormat(format)
	if err != nil {
		return err
	}
	return table.Write(w, r.made.Table, table.Options{Format: format})
}

// Draw writes the picture to a file whose name ends in .svg, .png, .pdf or .tex.
func (r *Report) Draw(path string) error { return r.made.Draw(path) }

// Crowding says so if the picture has more panels than it can show apart.
func (r *Report) Crowding() string {
	panels := len(r.made.Figure.Panels)
	if panels <= figure.MaxPanels {
		return ""
	}
	return fmt.Sprintf("of its %d panels, all but the first %d share the last; --where, --color and --panels choose others",
		panels, figure.MaxPanels-1)
}
