package store

import (
	"context"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// A Listing chooses a page of a sweep's runs. Its texts are SQL, made of [Column] and [expr.Literal].
type Listing struct {
	Columns       []string
	Where         string // may be empty
	Sort          string // the grid's order if it is empty
	Descending    bool
	Offset, Limit int
}

// Column returns the SQL for a field of a listed run.
func Column(f names.Field) string {
	path := expr.Literal("$." + value.JSON(f.Name))
	switch {
	case f.SQL != "":
		return f.SQL
	case f.Source == names.BuiltIn:
		return builtInColumns[f.Name]
	case f.Source == names.Metric && f.Name == "excess_risk":
		return "iif(o.state = 'done', o.excess_risk, " + metricsOfOutcome + " ->> 'excess_risk')"
	case f.Source == names.Metric:
		return "(" + metricsOfOutcome + " ->> " + path + ")"
	case f.Name == "solver":
		return "coalesce(" + pointOfMember + " ->> 'solver', x.solver)"
	case slices.Contains(typedParams, f.Name):
		return "coalesce(x." + f.Name + ", " + pointOfMember + " ->> " + path + ", " + paramsOfRun + " ->> " + path + ")"
	}
	return "coalesce(" + pointOfMember + " ->> " + path + ", " + paramsOfRun + " ->> " + path + ")"
}

// Latest returns the SQL for a metric, which for a run that has not ended is the last point of its curve.
func Latest(metric string) string {
	final := Column(names.Field{Source: names.Metric, Name: metric})
	return "iif(o.run IS NULL, (SELECT value FROM curve_ends WHERE run = m.run AND metric = " + expr.Literal(metric) + "), " + final + ")"
}

// orphanMark stands in the column state for the claims of dead workers, until a session knows those.
const orphanMark = "\x00orphans"

// List returns a page of runs, and the number of all that match.
func (s *Store) List(ctx context.Context, sweep Sweep, l Listing) (page [][]any, matches int64, err error) {
	// The page is chosen first, from as few tables as the choice needs.
	from := ` FROM members m LEFT JOIN runs x ON x.id = m.run LEFT JOIN outcomes o ON o.run = m.run` + theoryJoin + `WHERE m.sweep = ?`
	if l.Where != "" {
		from += " AND (" + l.Where + ")"
	}
	order := "m.position"
	if l.Sort != "" && l.Descending {
		order = l.Sort + " >= '' NULLS LAST, " + l.Sort + " DESC, " + order // text comes after the numbers either way
	} else if l.Sort != "" {
		order = l.Sort + " NULLS LAST, " + order
	}
	row := make([]any, len(l.Columns))
	into := make([]any, len(l.Columns))
	for i := range into {
		into[i] = &row[i]
	}
	err = s.read(ctx, func(q *session) {
		complete := q.withOrphans(sweep)
		chosen := `(SELECT m.*` + from + ` ORDER BY ` + order + ` LIMIT ? OFFSET ?)`
		query := `SELECT ` + strings.Join(l.Columns, ", ") + strings.Replace(memberJoin, "members", chosen, 1)
		for range q.query(complete(query), sweep.ID, l.Limit, l.Offset).into(into...) {
			page = append(page, slices.Clone(row))
		}
		switch {
		case l.Where == "":
			matches = sweep.Points
		case len(page) < l.Limit && (len(page) > 0 || l.Offset == 0):
			matches = int64(l.Offset + len(page))
		default:
			q.query(complete(`SELECT count(m.run)`+from), sweep.ID).first(&matches)
		}
	})
	return page, matches, err
}

// withOrphans returns a function that completes SQL which holds orphanMark.
func (q *session) withOrphans(sweep Sweep) func(query string) string {
	state := run.Pending
	if sweep.Settings.Outside {
		state = run.Lost
	}
	dead := expr.Literal(value.JSON(q.deadWorkers()))
	test := `iif(claims.worker IN (SELECT value FROM json_each(` + dead + `)), '` + state + `', 'running')`
	return strings.NewReplacer(orphanMark, test).Replace
}

// Shown returns the SQL for a parameter as JSON, since SQLite has no booleans. It takes the SQL of the plain value.
func Shown(param, plain string) string {
	path := expr.Literal("$." + value.JSON(param))
	return "coalesce(" + paramsOfRun + " -> " + path + ", " + pointOfMember + " -> " + path + ", json_quote(" + plain + "))"
}

// OrDefault returns the SQL for a column that has a default in the runs of one solver.
func OrDefault(column, solver string, fallback any) string {
	return "coalesce(" + column + ", iif(x.solver = " + expr.Literal(solver) + ", " + expr.Literal(fallback) + ", NULL))"
}
