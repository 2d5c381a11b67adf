// Package listing filters, sorts and tabulates a sweep's runs, for the command line and the site alike.
package listing

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/formula"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// usualColumns is how many axes, and how many metrics, are shown when none are chosen.
const usualColumns = 8

// Options choose runs and columns, in the user's words.
type Options struct {
	Where, State  string
	Sort          string // a name, after - for descending order
	Columns       []string
	Offset, Limit int
}

// A Page is some of the runs that match. The table's first columns are run_id and state.
type Page struct {
	Table     *table.Table
	Matches   int64
	Available []string // all the columns that can be chosen
}

type lister struct {
	*series.Study
	known    names.Catalogue
	defaults map[string]any
}

var marks = []string{"run_id", "state", "error", "finished_at", "tags", "note"}

// List returns a page of a sweep's runs.
func List(ctx context.Context, db *store.Store, sweep store.Sweep, o Options) (*Page, error) {
	study, err := series.Open(ctx, db, sweep)
	if err != nil {
		return nil, err
	}
	l := newLister(study)
	wanted := store.Listing{Offset: o.Offset, Limit: o.Limit, Descending: strings.HasPrefix(o.Sort, "-")}
	if wanted.Where, err = l.filter(o.Where); err != nil {
		return nil, err
	}
	if o.State != "" {
		wanted.Where = cmp.Or(wanted.Where, "true") + " AND " + store.Column(names.Field{Source: names.BuiltIn, Name: "state"}) + " = " + store.Literal(o.State)
	}
	shown := o.Columns
	if len(shown) == 0 {
		shown = l.usual()
	}
	if name := strings.TrimLeft(o.Sort, "+- "); name != "" {
		field, err := l.resolve(name)
		if err != nil {
			return nil, err
		}
		wanted.Sort = l.sql(field)
		if len(o.Columns) == 0 {
			shown = append(shown, name)
		}
	}
	page := &Page{Table: &table.Table{}, Available: l.available()}
	var fields []names.Field
	for _, name := range append([]string{"run.run_id", "run.state"}, shown...) {
		field, err := l.resolve(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(fields, field) {
			fields = append(fields, field)
			page.Table.Columns, wanted.Columns = append(page.Table.Columns, l.column(field)), append(wanted.Columns, l.shownSQL(field))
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

func newLister(study *series.Study) *lister {
	l := &lister{Study: study, known: study.Names, defaults: map[string]any{}}
	l.known.Metrics = slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.known.Metrics, study.Curves, study.Texts))))
	l.known.Params = slices.Clone(l.known.Params)
	for _, name := range study.Sweep.Settings.Solvers {
		found, err := solver.Lookup(name)
		if err != nil {
			continue
		}
		for _, p := range found.Describe().Params {
			if p.Default != nil && !slices.Contains(l.known.Params, p.Name) && !l.overridden(found.Describe(), p) {
				l.known.Params, l.defaults[p.Name] = append(l.known.Params, p.Name), value.Plain(p.Default)
			}
		}
	}
	return l
}

// overridden reports whether a parameter's default does not hold, since the spec gives what it would set.
func (l *lister) overridden(info solver.Info, p solver.Param) bool {
	given := l.Sweep.Settings.Names()
	return slices.Contains(given, p.Sets) || slices.ContainsFunc(info.Params, func(other solver.Param) bool {
		return other.Sets == p.Name && slices.Contains(given, other.Name)
	})
}

func (l *lister) resolve(written string) (names.Field, error) {
	if field, found := l.known.Resolve(written); found {
		return field, nil
	}
	if name, found := names.Match(strings.TrimPrefix(written, "run."), marks); found {
		return names.Field{Source: names.BuiltIn, Name: name}, nil
	}
	if written == "solver" {
		return names.Field{Source: names.Param, Name: written}, nil
	}
	return names.Field{}, usage.Errorf("the runs have no %q%s", written, l.known.Hint(written))
}

func (l *lister) spell(fields ...names.Field) (spelt []string) {
	for _, field := range fields {
		if name := l.known.Spell(field); !slices.Contains(spelt, name) {
			spelt = append(spelt, name)
		}
	}
	return spelt
}

func (l *lister) available() []string {
	return l.spell(slices.Concat(names.Of(names.Param, l.known.Params...), names.Of(names.Metric, l.known.Metrics...),
		names.Of(names.BuiltIn, "seconds"), names.Of(names.BuiltIn, marks[2:]...))...)
}

// usual returns the axes that vary, the metrics that matter most, the time, and any marks.
func (l *lister) usual() []string {
	axes := l.Sweep.Settings.Varying
	if l.Sweep.Points == 1 {
		axes = l.Sweep.Settings.Axes
	}
	metrics := slices.DeleteFunc(append([]string{l.Sweep.Settings.Aim().Metric}, names.Bare(l.MainMetrics()...)...),
		func(name string) bool { return !slices.Contains(l.known.Metrics, name) })
	if len(metrics) == 0 || l.Declared.External {
		metrics = append(metrics, l.known.Metrics[:min(len(l.known.Metrics), usualColumns)]...)
	}
	return l.spell(slices.Concat(names.Of(names.Param, axes[:min(len(axes), usualColumns)]...), names.Of(names.Metric, metrics...),
		names.Of(names.BuiltIn, "seconds", "tags", "note"))...)
}

func (l *lister) column(field names.Field) table.Column {
	column := table.Column{Name: l.known.Spell(field)}
	switch {
	case field == names.Seconds:
		column.Style = table.Seconds
	case field.Source == names.Metric:
		column.Style = table.Measured
	case field.Source == names.BuiltIn && field.Name == "state":
		column.Style = table.Outcome
	case field.Source == names.BuiltIn && (field.Name == "tags" || field.Name == "note"):
		column.After = "seconds" // people see it only if it holds something
	}
	return column
}

func (l *lister) sql(field names.Field) string {
	if text, derived := l.Derivation(field.Name); derived && field.Source == names.Param {
		if sql, _, err := formula.SQL(text, l.operand, store.Literal); err == nil {
			return "coalesce(" + store.Column(field) + ", " + sql + ")" // a helper is stored nowhere
		}
	}
	if fallback, has := l.defaults[field.Name]; has && field.Source == names.Param {
		return "coalesce(" + store.Column(field) + ", " + store.Literal(fallback) + ")"
	}
	return store.Column(field)
}

// shownSQL is sql for a cell. SQLite has no booleans, so a parameter comes as JSON where it is stored.
func (l *lister) shownSQL(field names.Field) string {
	path := store.Literal("$." + value.JSON(field.Name))
	switch field.Source {
	case names.Metric:
		return store.Latest(field.Name)
	case names.Param:
		return "coalesce(x.params -> " + path + ", m.point -> " + path + ", json_quote(" + l.sql(field) + "))"
	}
	return l.sql(field)
}

func (l *lister) cell(field names.Field, v any) any {
	text, isText := v.(string)
	if !isText || field.Source != names.Param && field != (names.Field{Source: names.BuiltIn, Name: "tags"}) {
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
