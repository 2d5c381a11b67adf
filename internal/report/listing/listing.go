// Package listing filters, sorts and tabulates a sweep's runs, for the command line and the site alike.
package listing

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
)

// usualColumns is how many axes, and how many metrics, are shown when none are chosen.
const usualColumns = 8

// Options choose runs and columns, in the user's words.
type Options struct {
	Where, State  string
	Sort          string // a name, after - for descending order
	Columns       []string
	Offset, Limit int
	Whole         bool // without a choice of columns, show every axis and metric
}

// A Page is some of the runs that match. The table's first columns are run_id and state.
type Page struct {
	Table     *table.Table
	Matches   int64
	Available []string // all the columns that can be chosen
}

type lister struct{ *series.Study }

// List returns a page of a sweep's runs.
func List(ctx context.Context, db *store.Store, sweep store.Sweep, o Options) (*Page, error) {
	study, err := series.Open(ctx, db, sweep)
	if err != nil {
		return nil, err
	}
	l := &lister{study}
	wanted := store.Listing{Offset: o.Offset, Limit: o.Limit, Descending: strings.HasPrefix(o.Sort, "-")}
	if wanted.Where, err = l.Filter(o.Where); err != nil {
		return nil, err
	}
	if o.State != "" {
		wanted.Where = cmp.Or(wanted.Where, "true") + " AND " + store.Column(names.State) + " = " + expr.Literal(o.State)
	}
	shown := o.Columns
	if len(shown) == 0 {
		most := usualColumns
		if o.Whole {
			most = math.MaxInt
		}
		shown = l.usual(most)
		if o.State == run.Failed {
			shown = append(shown, "run.error")
		}
	}
	if name := strings.TrimLeft(o.Sort, "+- "); name != "" {
		field, err := l.Field(name)
		if err != nil {
			return nil, err
		}
		wanted.Sort = l.SQL(field)
		if len(o.Columns) == 0 {
			shown = append(shown, name)
		}
	}
	page := &Page{Table: &table.Table{}, Available: l.available()}
	var fields []names.Field
	for _, name := range append([]string{"run.run_id", "run.state"}, shown...) {
		field, err := l.Field(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(fields, field) {
			fields = append(fields, field)
			page.Table.Columns = append(page.Table.Columns, l.column(field))
			wanted.Columns = append(wanted.Columns, l.shownSQL(field))
		}
	}
	page.Table.Rows, page.Matches, err = db.List(ctx, sweep, wanted)
	for _, row := range page.Table.Rows {
		for i, field := range fields {
			row[i] = l.cell(field, row[i])
		}
	}
	return page, err
}

func (l *lister) spell(fields ...names.Field) (spelt []string) {
	for _, field := range fields {
		if name := l.All.Spell(field); !slices.Contains(spelt, name) {
			spelt = append(spelt, name)
		}
	}
	return spelt
}

func (l *lister) available() []string {
	return l.spell(slices.Concat(names.Of(names.Param, l.All.Params...), names.Of(names.Metric, l.All.Metrics...),
		names.Of(names.BuiltIn, "seconds"), names.Of(names.BuiltIn, names.Labels[2:]...))...)
}

// usual returns the axes that vary, the metrics that matter most, the time, and any marks.
func (l *lister) usual(most int) []string {
	axes := l.Sweep.Settings.Varying
	if l.Sweep.Points == 1 {
		axes = l.Sweep.Settings.Axes
	}
	metrics := slices.DeleteFunc(append([]string{l.Sweep.Settings.Aim().Metric}, names.Bare(l.MainMetrics()...)...),
		func(name string) bool { return !slices.Contains(l.All.Metrics, name) })
	if len(metrics) == 0 || l.Declared.External || most > usualColumns {
		metrics = append(metrics, l.All.Metrics[:min(len(l.All.Metrics), most)]...)
	}
	return l.spell(slices.Concat(names.Of(names.Param, axes[:min(len(axes), most)]...), names.Of(names.Metric, metrics...),
		names.Of(names.BuiltIn, "seconds", "tags", "note"))...)
}

func (l *lister) column(field names.Field) table.Column {
	column := table.Column{Name: l.All.Spell(field)}
	switch {
	case field == names.Seconds:
		column.Style = table.Seconds
	case field.Source == names.Metric:
		column.Style = table.Measured
	case field.Source == names.BuiltIn && field.Name == "state":
		column.Style = table.Outcome
	case field.Source == names.BuiltIn && (field.Name == "tags" || field.Name == "note"):
		column.Optional = true
	}
	return column
}

// shownSQL returns that of a cell.
func (l *lister) shownSQL(field names.Field) string {
	if field.Source == names.Param {
		return store.Shown(field.Name, l.SQL(field))
	}
	return l.SQL(field)
}

func (l *lister) cell(field names.Field, v any) any {
	text, isText := v.(string)
	if !isText || field.Source != names.Param && field != names.Tags {
		return v
	}
	object, _ := value.ParseObject(`{"v":` + text + `}`)
	if field.Source == names.Param {
		return object["v"]
	}
	var tags []string
	for _, tag := range object["v"].([]any) {
		tags = append(tags, value.Text(tag))
	}
	return strings.Join(tags, ", ")
}
