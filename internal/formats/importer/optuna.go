package importer

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sweep/sweep/internal/external/program"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/value"
)

// A study is one of Optuna's, with a name and a direction for each objective.
type study struct {
	id    int64
	name  string
	goals []settings.Goal
}

func (st *study) addGoal(maximize bool) {
	st.goals = append(st.goals, settings.Goal{Metric: "value", Maximize: maximize})
	for i := 0; i < len(st.goals) && len(st.goals) > 1; i++ {
		st.goals[i].Metric = "value_" + strconv.Itoa(i)
	}
}

const metricNamesKey = "study:metric_names"

func (st *study) nameGoals(list any) {
	names, _ := list.([]any)
	for i := range min(len(names), len(st.goals)) {
		st.goals[i].Metric = value.Text(names[i])
	}
}

// A trial is what both of Optuna's stores hold of one.
type trial struct {
	run.Incoming
	study      *study
	number     int64
	values     map[int]float64 // by objective
	infeasible bool
}

func newTrial(st *study, number int64) *trial {
	in := run.Incoming{Params: map[string]any{}, Metrics: map[string]any{}, Seconds: math.NaN()}
	return &trial{Incoming: in, study: st, number: number, values: map[int]float64{}}
}

func (t *trial) setParam(name string, x float64, distributionJSON string) {
	distribution, _ := parseJSON(distributionJSON).(map[string]any)
	attributes, _ := distribution["attributes"].(map[string]any)
	switch choices, _ := attributes["choices"].([]any); {
	case x >= 0 && int(x) < len(choices): // the value is the place of the choice
		t.Params[name] = choices[int(x)]
	case strings.HasPrefix(value.Text(distribution["name"]), "Int"):
		t.Params[name] = value.Number(x)
	default:
		t.Params[name] = value.AsReal(value.Number(x))
	}
}

func (t *trial) setUserAttribute(name string, v any) {
	if x, _ := value.Float(v); value.Finite(x) { // only an objective marks a trial as diverged
		t.Metrics[name] = v
	}
}

// setSystemAttribute takes the constraints, which are broken above 0.
func (t *trial) setSystemAttribute(name string, v any) {
	if !strings.HasPrefix(name, "constraints") {
		return
	}
	list, isList := v.([]any)
	if named, isMap := v.(map[string]any); isMap {
		list = slices.Collect(maps.Values(named))
	} else if !isList {
		list = []any{v}
	}
	for _, item := range list {
		x, _ := value.Float(item)
		t.infeasible = t.infeasible || !(x <= 0)
	}
}

func (r *reading) addTrial(t *trial, started string, otherStudies int) error {
	goals := t.study.goals
	for objective, x := range t.values {
		t.Metrics[goals[min(objective, len(goals)-1)].Metric] = x
	}
	for i := range t.Curve {
		t.Curve[i].Metric = goals[0].Metric
	}
	if t.infeasible && t.State == run.Done {
		t.State = run.Failed
		t.Error = "it breaks a constraint"
	}
	t.Sweep = r.sweepName(t.study.name, otherStudies)
	t.Key = fmt.Sprint(t.study.name, " ", t.number, " ", started)
	t.Goal = goals[0]
	return r.add(t.Incoming, fmt.Sprintf("trial %d of %s", t.number, t.study.name))
}

// optuna reads the schema of Optuna 3 and later.
func (s *source) optuna() {
	current, zone := false, ""
	s.each(`SELECT 1 FROM pragma_table_info('trial_values') WHERE name = ?`, "value_type", []any{new(int)}, func() { current = true })
	if !current {
		s.fail(
			fmt.Errorf(
				"%s is a store of Optuna 2; upgrade a copy with `optuna storage upgrade --storage sqlite:///COPY`, and import that",
				s.Path,
			),
		)
	}
	if s.has("version_info") { // from release 5 on, the times are UTC, and not local
		s.each(`SELECT 1 FROM version_info WHERE CAST(library_version AS INTEGER) >= ?`, 5, []any{new(int)}, func() { zone = "Z" })
	}

	var studies []study
	var one study
	s.each(
		`SELECT study_id, study_name FROM studies WHERE ? ORDER BY 1`,
		true,
		[]any{&one.id, &one.name},
		func() { studies = append(studies, one) },
	)
	for _, st := range studies {
		s.readGoals(&st)
		var id, number int64
		var state, started, ended string
		const trials = `SELECT trial_id, number, state, coalesce(datetime_start, ''), coalesce(datetime_complete, '') FROM trials
			WHERE study_id = ? ORDER BY number`
		s.each(trials, st.id, []any{&id, &number, &state, &started, &ended}, func() {
			t := newTrial(&st, number)
			s.readTrial(t, id)
			t.State, _ = stateOf(state)
			t.Started, _ = parseTime(started + zone)
			t.Ended, _ = parseTime(ended + zone)
			s.fail(s.addTrial(t, started, len(studies)-1))
		})
	}
}

func (s *source) readGoals(st *study) {
	var text string
	s.each(`SELECT direction FROM study_directions WHERE study_id = ? ORDER BY objective`, st.id, []any{&text}, func() {
		st.addGoal(text == "MAXIMIZE")
	})
	if st.goals == nil {
		st.addGoal(false)
	}
	s.each(`SELECT value_json FROM study_system_attributes WHERE study_id = ? AND key = '`+metricNamesKey+`'`, st.id, []any{&text}, func() {
		st.nameGoals(parseJSON(text))
	})
}

// parseJSON reads any value that Python's json wrote, or gives nil.
func parseJSON(text string) any {
	objects, err := program.ParseObjects([]byte(`{"v":` + text + `}`))
	if err != nil || len(objects) != 1 {
		return nil
	}
	return objects[0]["v"]
}

var optunaSpecials = map[string]float64{"INF_POS": math.Inf(1), "INF_NEG": math.Inf(-1), "NAN": math.NaN()}

func (s *source) readTrial(t *trial, id int64) {
	var name, text string
	var x, step float64
	var objective int
	number := func() float64 {
		if special, is := optunaSpecials[text]; is {
			return special
		}
		return x
	}
	read := func(columns, table string, into []any, visit func()) {
		s.each(`SELECT `+columns+` FROM `+table+` WHERE trial_id = ? ORDER BY 1`, id, into, visit)
	}
	read(`param_name, param_value, distribution_json`, "trial_params", []any{&name, &x, &text}, func() { t.setParam(name, x, text) })
	read(`key, value_json`, "trial_user_attributes", []any{&name, &text}, func() { t.setUserAttribute(name, parseJSON(text)) })
	read(`key, value_json`, "trial_system_attributes", []any{&name, &text}, func() { t.setSystemAttribute(name, parseJSON(text)) })
	read(
		`objective, coalesce(value, 0), value_type`,
		"trial_values",
		[]any{&objective, &x, &text},
		func() { t.values[objective] = number() },
	)
	read(`step, coalesce(intermediate_value, 0), intermediate_value_type`, "trial_intermediate_values", []any{&step, &x, &text}, func() {
		t.Curve = append(t.Curve, run.Checkpoint{Step: step, Value: number()})
	})
}
