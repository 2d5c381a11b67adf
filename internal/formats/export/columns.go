package export

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

// mostColumns leaves room for all that one run can have.
const mostColumns = 200_000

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
	params = iota
	metrics
)

type column struct {
	name string
	cell int
	kind kind
}

func (c column) valueIn(cells []any) any {
	v := cells[c.cell]
	// An infinite parameter is written as 9e999, which every reader takes for what it is.
	if x, _ := value.Float(v); math.IsInf(x, 0) && c.kind == decimal {
		return value.Real(x)
	}
	if _, isFloat := v.(float64); v == nil || isFloat && c.kind == decimal {
		return v
	} else if x, numeric := value.Float(v); numeric && c.kind == decimal {
		return x
	} else if _, isText := v.(string); !isText && c.kind == text {
		return value.Text(v)
	}
	return v
}

// The columns that every row has, in the order of their cells.
var (
	ownFirst = []column{{"sweep", 0, text}, {"run_id", 1, text}, {"solver", 2, text}, {"state", 3, text}, {"error", 4, text}}
	ownLast  = []column{
		{"theoretical_rate", 5, decimal},
		{"theoretical_slope", 6, decimal},
		{"seconds", 7, decimal},
		{"finished_at", 8, text},
		{"code", 9, text},
	}
)

// A survey gives each parameter and metric a cell, and finds the columns that the rows need.
type survey struct {
	places  [2]map[string]int // of the cells, by part and name
	cells   []any             // of the latest row
	kinds   []kind
	solvers map[string]bool
	grew    bool // a row has brought a name, a kind or a solver
}

func newSurvey() *survey {
	own := len(ownFirst) + len(ownLast)
	s := &survey{places: [2]map[string]int{{}, {}}, cells: make([]any, own), kinds: make([]kind, own), solvers: map[string]bool{}}
	risk := s.place(metrics, []byte("excess_risk"))
	s.kinds[risk] = decimal
	return s
}

func (s *survey) place(part int, name []byte) int {
	place, known := s.places[part][string(name)]
	if !known {
		s.grew = true
		place = len(s.cells)
		s.places[part][string(name)] = len(s.cells)
		s.cells = append(s.cells, nil)
		s.kinds = append(s.kinds, 0)
	}
	return place
}

// read fills the cells from a row. A resolved parameter replaces the coordinate of its name.
func (s *survey) read(row *store.Row) (err error) {
	clear(s.cells)
	copy(
		s.cells,
		[]any{
			value.OrNil(row.Sweep),
			row.RunID,
			row.Solver,
			row.State,
			value.OrNil(row.Error),
			value.OrNil(row.Rate),
			value.OrNil(row.Slope),
			value.OrNil(row.Seconds),
			value.OrNil(row.FinishedAt),
			value.OrNil(row.Code),
		},
	)
	fill := func(part int, object *string, except string) {
		if object == nil || err != nil {
			return
		}
		err = value.EachField(*object, func(name []byte, v any) {
			if except == "" || string(name) != except {
				place := s.place(part, name)
				s.cells[place] = v
			}
		})
	}
	fill(params, row.Point, "solver")
	fill(params, &row.Params, "")
	if row.State == run.Done {
		fill(metrics, row.Metrics, "")
	} else {
		fill(metrics, row.Metrics, "excess_risk")
	}
	return err
}

// add reads a row, and notes what it needs.
func (s *survey) add(row *store.Row) error {
	err := s.read(row)
	for place, v := range s.cells {
		if k := kindOf(v); k&^s.kinds[place] != 0 {
			s.kinds[place] |= k
			s.grew = true
		}
	}
	if !s.solvers[row.Solver] {
		s.solvers[row.Solver] = true
		s.grew = true
	}
	if len(s.places[params])+len(s.places[metrics]) > mostColumns {
		return errors.New(
			"the runs have more parameters and metrics than the limit of 200,000 columns; export one sweep, or use `sweep query`",
		)
	}
	return err
}

func (s *survey) columns() []column {
	// A parameter that is declared a number stays one, even if all its values happen to be whole.
	for _, known := range solver.All() {
		for _, param := range known.Describe().Params {
			place, present := s.places[params][param.Name]
			if present && s.solvers[known.Describe().Name] && param.Kind == solver.Number && s.kinds[place] != 0 {
				s.kinds[place] |= decimal
			}
		}
	}
	columns := slices.Clone(ownFirst)
	taken := namesOf(slices.Concat(ownFirst, ownLast[:len(ownLast)-1]))
	for part, prefix := range []string{params: "param_", metrics: "metric_"} {
		for _, name := range slices.Sorted(maps.Keys(s.places[part])) {
			place := s.places[part][name]
			for name == "" || slices.Contains(taken, name) {
				name = prefix + name
			}
			columns = append(columns, column{name, place, s.kinds[place].settled()})
			taken = append(taken, name)
		}
	}
	for _, own := range ownLast {
		// A parameter keeps its name, and so does the axis of recorded versions.
		if own.name == "code" && slices.Contains(taken, "code") {
			own.name = "run_code"
		}
		columns = append(columns, own)
	}
	return columns
}
