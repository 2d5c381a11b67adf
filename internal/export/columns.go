package export

import (
	"errors"
	"maps"
	"slices"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// mostColumns leaves room for all that one run can have: 1,000 each of parameters, final metrics and curves.
const mostColumns = 4000

// A kind is the set of types that a column's values have.
type kind int

const (
	whole kind = 1 << iota
	decimal
	truth
	text
)

// settled returns the one type that holds them all.
func (k kind) settled() kind {
	switch k {
	case whole, truth:
		return k
	case 0, decimal, whole | decimal:
		return decimal
	}
	return text
}

func kindOf(v any) kind {
	switch v.(type) {
	case nil:
		return 0
	case int64:
		return whole
	case float64, value.Real:
		return decimal
	case bool:
		return truth
	}
	return text
}

// The parts of a row. Parameters include the coordinates that a solver does not keep, such as helpers.
const (
	own = iota
	params
	metrics
)

type parts [3]map[string]any

type column struct {
	name, key string
	part      int
	kind      kind
}

func (c column) valueIn(p parts) any {
	v := p[c.part][c.key]
	if x, numeric := value.Float(v); numeric && c.kind == decimal {
		return x
	} else if v != nil && c.kind == text {
		return value.Text(v)
	}
	return v
}

func parse(row *store.Row) (p parts, err error) {
	p[own] = map[string]any{"run_id": row.RunID, "solver": row.Solver, "state": row.State}
	for name, v := range map[string]*string{"sweep": row.Sweep, "error": row.Error, "finished_at": row.FinishedAt} {
		if v != nil {
			p[own][name] = *v
		}
	}
	for name, v := range map[string]*float64{"theoretical_rate": row.Rate, "theoretical_slope": row.Slope, "seconds": row.Seconds} {
		if v != nil {
			p[own][name] = *v
		}
	}
	object := func(text *string) map[string]any {
		if text == nil {
			return map[string]any{}
		}
		parsed, parseErr := value.ParseObject(*text)
		err = errors.Join(err, parseErr)
		return parsed
	}
	p[params], p[metrics] = object(row.Point), object(row.Metrics)
	if resolved := object(&row.Params); err == nil {
		delete(p[params], "solver")
		maps.Copy(p[params], resolved)
	}
	if row.State != store.Done {
		delete(p[metrics], "excess_risk")
	}
	return p, err
}

// A survey finds the columns that the rows need.
type survey struct {
	kinds   [3]map[string]kind
	solvers map[string]bool
}

func newSurvey() *survey {
	return &survey{[3]map[string]kind{params: {}, metrics: {"excess_risk": decimal}}, map[string]bool{}}
}

func (s *survey) add(row *store.Row) error {
	p, err := parse(row)
	for _, part := range []int{params, metrics} {
		for name, v := range p[part] {
			s.kinds[part][name] |= kindOf(v)
		}
	}
	if s.solvers[row.Solver] = true; len(s.kinds[params])+len(s.kinds[metrics]) > mostColumns {
		return errors.New("the runs have more parameters and metrics than the limit of 4,000 columns; export one sweep, or use `sweep query`")
	}
	return err
}

func (s *survey) columns() (columns []column) {
	// A parameter that is declared a number stays one, even if all its values happen to be whole.
	for _, known := range solver.All() {
		for _, param := range known.Describe().Params {
			if s.solvers[known.Describe().Name] && param.Kind == solver.Number && s.kinds[params][param.Name] != 0 {
				s.kinds[params][param.Name] |= decimal
			}
		}
	}
	fixed := func(k kind, names ...string) (columns []column) {
		for _, name := range names {
			columns = append(columns, column{name, name, own, k})
		}
		return columns
	}
	columns = fixed(text, "sweep", "run_id", "solver", "state", "error")
	last := append(fixed(decimal, "theoretical_rate", "theoretical_slope", "seconds"), fixed(text, "finished_at")...)
	taken := namesOf(slices.Concat(columns, last))
	for _, part := range []int{params, metrics} {
		for _, key := range slices.Sorted(maps.Keys(s.kinds[part])) {
			name := key
			for name == "" || slices.Contains(taken, name) {
				name = map[int]string{params: "param_", metrics: "metric_"}[part] + name
			}
			columns, taken = append(columns, column{name, key, part, s.kinds[part][key].settled()}), append(taken, name)
		}
	}
	return append(columns, last...)
}
