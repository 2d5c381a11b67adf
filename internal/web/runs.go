package web

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/names"
	"github.com/sweep/sweep/internal/series"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/table"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

const (
	runsOnPage  = 50
	mostMetrics = 4
)

var condition = regexp.MustCompile(`^\s*([^=!<>]+?)\s*(==?|!=|<=?|>=?)\s*(\S.*?)\s*$`)

// A listing is one page of runs. The first column holds their ids.
type listing struct {
	table.View
	Columns []string
	More    bool
}

type runsPage struct {
	frame
	Status  store.Status
	Query   url.Values
	Page    int
	States  []string
	Listing *listing // nil while it is being computed
	Problem string
}

// With returns the page's address with one setting changed.
func (p runsPage) With(name string, v any) string {
	query := maps.Clone(p.Query)
	query.Del("page")
	query.Set(name, fmt.Sprint(v))
	return "/runs?" + query.Encode()
}

// Order returns how the runs are sorted by a column, and the address that turns that round.
func (p runsPage) Order(column string) (order struct{ Now, Link string }) {
	order.Link = p.With("sort", "+"+column)
	switch p.Query.Get("sort") {
	case "+" + column:
		order.Now, order.Link = "ascending", p.With("sort", "-"+column)
	case "-" + column:
		order.Now = "descending"
	}
	return order
}

// Turn returns the address of a neighbouring page.
func (p runsPage) Turn(by int) string { return p.With("page", p.Page+by) }

func (s *server) runs(r *http.Request) (any, error) {
	_, one, err := s.chosen(r)
	if err != nil {
		return nil, err
	}
	page := runsPage{
		frame: newFrame(s.db, "Runs of "+one.Name, true), Status: one, Query: r.URL.Query(),
		States: []string{store.Pending, store.Running, store.Done, store.Diverged, store.Failed},
	}
	page.Query.Set("sweep", one.Name)
	page.Page, _ = strconv.Atoi(page.Query.Get("page"))
	page.Page = max(1, min(page.Page, int(one.Points/runsOnPage)+1))
	query, offset := page.Query, (page.Page-1)*runsOnPage
	page.Listing, err = s.listings.get(query.Encode(), fmt.Sprint(version(one), one.Running), func(ctx context.Context) (*listing, error) {
		return list(ctx, s.db, one.Sweep, query, offset)
	})
	if usage.Is(err) {
		page.Problem, err = err.Error(), nil
	}
	return page, err
}

func list(ctx context.Context, db *store.Store, sweep store.Sweep, query url.Values, offset int) (*listing, error) {
	study, err := series.Open(ctx, db, sweep)
	if err != nil {
		return nil, err
	}
	known := study.Names
	metrics := slices.DeleteFunc(study.MainMetrics(), func(f names.Field) bool { return !slices.Contains(known.Metrics, f.Name) })
	if len(metrics) == 0 {
		metrics = names.Of(names.Metric, known.Metrics[:min(len(known.Metrics), mostMetrics)]...)
	}
	wanted := store.Listing{State: query.Get("state"), Offset: offset, Limit: runsOnPage + 1}
	t := table.Table{Columns: table.Columns(table.Outcome, "run_id", "state")}
	show := func(style table.Style, fields ...names.Field) {
		for _, field := range fields {
			wanted.Columns, t.Columns = append(wanted.Columns, field), append(t.Columns, table.Column{Name: known.Spell(field), Style: style})
		}
	}
	show(table.Plain, names.Of(names.Param, sweep.Settings.Varying...)...)
	show(table.Measured, metrics...)
	show(table.Seconds, names.Seconds)
	if sort := query.Get("sort"); sort != "" {
		wanted.Sort, _ = known.Resolve(sort[1:])
		if sort[1:] == "run_id" || sort[1:] == "state" {
			wanted.Sort = names.Field{Source: names.BuiltIn, Name: sort[1:]}
		}
		wanted.Descending = sort[0] == '-'
	}
	if wanted.Conditions, err = parseFilter(query.Get("where"), known); err != nil {
		return nil, err
	}
	rows, err := db.List(ctx, sweep, wanted)
	t.Rows = rows[:min(len(rows), runsOnPage)]
	page := &listing{View: t.View(), More: len(rows) > runsOnPage}
	for _, column := range t.Columns {
		page.Columns = append(page.Columns, column.Name)
	}
	return page, err
}

// parseFilter reads comparisons that are separated by commas: "n >= 1e4, schedule = single".
func parseFilter(text string, known names.Catalogue) (conditions []store.Condition, err error) {
	for _, part := range strings.FieldsFunc(strings.ReplaceAll(text, " and ", ","), func(r rune) bool { return r == ',' }) {
		match := condition.FindStringSubmatch(part)
		if match == nil {
			return nil, usage.Errorf("%q is no comparison; write one such as n >= 1e4", strings.TrimSpace(part))
		}
		field, ok := known.Resolve(match[1])
		if !ok {
			return nil, usage.Errorf("the runs have no %q%s", match[1], known.Hint(match[1]))
		}
		c := store.Condition{Field: field, Operator: strings.Replace(match[2], "==", "=", 1), Value: strings.Trim(match[3], `"'`)}
		if number, _ := value.ParseNumber(match[3]); number != nil {
			c.Value = number
		} else if match[3] == "true" || match[3] == "false" {
			c.Value = match[3] == "true"
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}
