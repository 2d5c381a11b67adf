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

	"github.com/sweep/sweep/internal/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/suggest"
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
	have, err := db.Names(ctx, sweep)
	if err != nil {
		return nil, err
	}
	metrics := slices.DeleteFunc(slices.Clone(have.Metrics), func(name string) bool {
		return !slices.ContainsFunc(sweep.Settings.Fits, func(f settings.Fit) bool { return f.Metric == name })
	})
	if len(metrics) == 0 {
		metrics = have.Metrics[:min(len(have.Metrics), mostMetrics)]
	}
	wanted := store.Listing{Columns: slices.Concat(sweep.Settings.Varying, metrics, []string{"seconds"}), State: query.Get("state"), Offset: offset, Limit: runsOnPage + 1}
	if sort := query.Get("sort"); sort != "" {
		wanted.Sort, wanted.Descending = sort[1:], sort[0] == '-'
	}
	if wanted.Conditions, err = parseFilter(query.Get("where"), slices.Concat(sweep.Settings.Axes, have.Params, have.Metrics, []string{"seconds"})); err != nil {
		return nil, err
	}
	rows, err := db.List(ctx, sweep, wanted)
	t := table.Table{Rows: rows[:min(len(rows), runsOnPage)], Columns: slices.Concat(
		table.Columns(table.Outcome, "run_id", "state"), table.Columns(table.Plain, sweep.Settings.Varying...),
		table.Columns(table.Measured, metrics...), table.Columns(table.Seconds, "seconds"))}
	return &listing{t.View(), append([]string{"run_id", "state"}, wanted.Columns...), len(rows) > runsOnPage}, err
}

// parseFilter reads comparisons that are separated by commas: "n >= 1e4, schedule = single".
func parseFilter(text string, known []string) (conditions []store.Condition, err error) {
	for _, part := range strings.FieldsFunc(strings.ReplaceAll(text, " and ", ","), func(r rune) bool { return r == ',' }) {
		match := condition.FindStringSubmatch(part)
		if match == nil {
			return nil, usage.Errorf("%q is no comparison; write one such as n >= 1e4", strings.TrimSpace(part))
		}
		name, ok := settings.Match(match[1], known)
		if !ok {
			return nil, usage.Errorf("the runs have no %q%s", match[1], suggest.Hint(match[1], known))
		}
		c := store.Condition{Name: name, Operator: strings.Replace(match[2], "==", "=", 1), Value: strings.Trim(match[3], `"'`)}
		if number, _ := value.ParseNumber(match[3]); number != nil {
			c.Value = number
		} else if match[3] == "true" || match[3] == "false" {
			c.Value = match[3] == "true"
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}
