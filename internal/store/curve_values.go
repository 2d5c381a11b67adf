package store

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/expr"
	"github.com/sweep/sweep/internal/expr/names"
)

// CurveValue returns the SQL of one of expr.CurveFunctions, given that of the fields that are no metrics.
// The metrics of one step are taken together. As in any curve, the later value of a step counts.
// A point that is not finite is infinitely large if it is the last or that of a loss, and else is passed over. No result is infinite.
func CurveValue(function string, args []*expr.Expression, column func(names.Field) string, isLoss func(metric string) bool) string {
	var metrics, values []string
	atStep := func(f names.Field) string {
		if f == names.Step {
			return "place"
		} else if f.Source != names.Metric || f.SQL != "" {
			return column(f)
		}
		name := expr.Literal(f.Name)
		if !slices.Contains(metrics, name) {
			v := "v"
			if function == "last" || isLoss(f.Name) {
				v = "coalesce(v, 9e999)"
			}
			values = append(values, v)
			metrics = append(metrics, name)
		}
		return fmt.Sprint("c", slices.Index(metrics, name))
	}
	shown := args[0].SQL(atStep)
	deciding := args[len(args)-1].SQL(atStep)
	condition := "typeof(" + deciding + ") IN ('integer', 'real')"
	order := map[string]string{"min": deciding + ", place", "max": deciding + " DESC, place", "last": "place DESC", "first_step": "place"}
	if function == "first_step" {
		shown = "place"
		condition = args[0].ConditionSQL(atStep)
	}
	return `(SELECT nullif(nullif(` + shown + `, 9e999), -9e999) FROM (` + byPlace(metrics, values) + `)
		WHERE ` + condition + ` ORDER BY ` + order[strings.TrimPrefix(function, "at_")] + ` LIMIT 1)`
}

// byPlace returns the SQL for a row at each place, with a column c0, c1 and so on for each metric. The values are the SQL for those.
func byPlace(metrics, values []string) string {
	points := ` FROM (` + latestPoints(metrics) + `)`
	if len(metrics) == 1 {
		return `SELECT place, ` + values[0] + ` c0` + points
	}
	var columns []string
	for i, name := range metrics {
		columns = append(columns, fmt.Sprintf("max(%s) FILTER (WHERE metric = %s) c%d", values[i], name, i))
	}
	return `SELECT place, ` + strings.Join(columns, ", ") + points + ` GROUP BY place`
}

// latestPoints returns the SQL for the last value v of some metrics at each place of a run m.
// That is the step, unless all were reported at one step again and again.
func latestPoints(metrics []string) string {
	own := ` p.run = m.run AND metric IN (` + strings.Join(metrics, ", ") + `)`
	ownPoints := ` FROM` + allPoints + `WHERE` + own
	byStep := `SELECT CASE WHEN EXISTS (SELECT 1` + ownPoints + ` AND step <> (SELECT step` + ownPoints + `)) THEN true
		ELSE (SELECT count(*)` + ownPoints + `) <= ` + strconv.Itoa(len(metrics)) + ` END by_step LIMIT 1`
	return `SELECT iif(by_step, step, sequence) place, metric, ` + pointValue + ` v, max(sequence)
		FROM (` + byStep + `) CROSS JOIN` + allPoints + `WHERE` + own + ` GROUP BY place, metric`
}
