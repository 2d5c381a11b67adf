package store

import (
	"context"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/value"
)

const mostWideColumns = 1000

// wideView returns the statement that makes the view wide: a row for each point, and a column for each axis,
// parameter and metric. SQL ignores case, so of two names that differ only in that, the later gets a prefix.
func (s *Store) wideView(ctx context.Context) (string, error) {
	sweeps, err := s.Sweeps(ctx)
	columns := []string{"sweep", "run_id", "state"}
	taken := []string{"sweep", "run_id", "state"}
	known := map[string]bool{}
	add := func(prefix, name, source string) {
		if known[prefix+name] || len(columns) == mostWideColumns {
			return
		}
		known[prefix+name] = true
		path := expr.Literal("$." + value.JSON(name))
		for slices.Contains(taken, strings.ToLower(name)) {
			name = prefix + name
		}
		taken = append(taken, strings.ToLower(name))
		columns = append(columns, strings.ReplaceAll(source, "?", path)+` AS "`+strings.ReplaceAll(name, `"`, `""`)+`"`)
	}
	const param = "coalesce(point ->> ?, params ->> ?)"
	for _, sweep := range slices.Backward(sweeps) {
		for _, name := range sweep.Settings.Names() {
			add("param_", name, param)
		}
	}
	for _, sweep := range sweeps {
		found, err := s.Names(ctx, sweep)
		if err != nil {
			return "", err
		}
		for _, name := range found.Params {
			add("param_", name, param)
		}
		for _, name := range found.Metrics {
			add("metric_", name, "metrics ->> ?")
		}
	}
	return `CREATE TEMP VIEW wide AS SELECT ` + strings.Join(columns, ", ") + ` FROM results WHERE sweep NOTNULL`, err
}

// Mistaken returns the names in a query that are axes, but that SQL takes for columns of results in another letter case.
func (s *Store) Mistaken(ctx context.Context, query string) (axes []string, err error) {
	tokens := sqlToken.FindAllString(query, -1)
	if !mentions(tokens, "results") {
		return nil, nil
	}
	sweeps, err := s.Sweeps(ctx)
	for _, sweep := range sweeps {
		for _, name := range sweep.Settings.Names() {
			hidden := !slices.Contains(ViewColumns["results"], name) && mentions(ViewColumns["results"], name)
			if hidden && (slices.Contains(tokens, name) || slices.Contains(tokens, `"`+name+`"`)) && !slices.Contains(axes, name) {
				axes = append(axes, name)
			}
		}
	}
	return axes, err
}

func mentions(tokens []string, name string) bool {
	return slices.ContainsFunc(tokens, func(token string) bool { return strings.EqualFold(token, name) })
}
