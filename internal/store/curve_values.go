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
func CurveValue(function string, args []*expr.Expression, column func(names.Field) string) string {
	var metrics, columns []string
	atStep := func(f names.Field) string {
		if f.Source != names.Metric || f.SQL != "" {
			return column(f)
		}
		name := expr.Literal(f.Name)
		if !slices.Contains(metrics, name) {
			columns = append(columns, fmt.Sprintf("max(v) FILTER (WHERE metric = %s) c%d", name, len(metrics)))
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
	return `(SELECT ` + shown + ` FROM (SELECT place, ` + strings.Join(columns, ", ") + ` FROM (
			SELECT place, metric, v, max(sequence) FROM (
				SELECT iif(min(step) OVER () = max(step) OVER () AND count(*) OVER () > ` + strconv.Itoa(len(metrics)) + `, sequence,
					step) place,
					metric, sequence, ` + pointValue + ` v
				FROM` + allPoints + `WHERE p.run = m.run AND metric IN (` + strings.Join(metrics, ", ") + `))
			GROUP BY place, metric) GROUP BY place)
		WHERE ` + condition + ` ORDER BY ` + order[strings.TrimPrefix(function, "at_")] + ` LIMIT 1)`
}
