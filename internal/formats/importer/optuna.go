package importer

import (
	"fmt"
	"math"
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

// optuna reads the schema of Optuna 3 and later.
func (s *source) optuna() {
	var studies []study
	var one study
	s.each(
		`SELECT study_id, study_name FROM studies WHERE ? ORDER BY 1`,
		true,
		[]any{&one.id, &one.name},
		func() { studies = append(studies, one) },
	)
	for _, st := range studies {
		st.goals = s.goals(st)
		var id, number int64
		var state, started, ended string
		s.each(
			`SELECT trial_id, number, state, coalesce(datetime_start, ''), coalesce(datetime_complete, '') FROM trials
				WHERE study_id = ? ORDER BY number`,
			st.id,
			[]any{&id, &number, &state, &started, &ended},
			func() {
				run := s.trial(st, id)
				run.Sweep = s.sweepName(st.name, len(studies)-1)
				run.Key = fmt.Sprint(st.name, " ", number, " ", started)
				run.Goal = st.goals[0]
				run.State, _ = stateOf(state)
				run.Started, _ = parseTime(started)
				run.Ended, _ = parseTime(ended)
				s.fail(s.add(run, fmt.Sprintf("trial %d of %s", number, st.name)))
			},
		)
	}
}

func (s *source) goals(st study) (goals []settings.Goal) {
	var text string
	s.each(`SELECT direction FROM study_directions WHERE study_id = ? ORDER BY objective`, st.id, []any{&text}, func() {
		goals = append(goals, settings.Goal{Metric: "value_" + strconv.Itoa(len(goals)), Maximize: text == "MAXIMIZE"})
	})
	if len(goals) == 0 {
		goals = []settings.Goal{{}}
	}
	if len(goals) == 1 {
		goals[0].Metric = "value"
	}
	s.each(`SELECT value_json FROM study_system_attributes WHERE study_id = ? AND key = 'study:metric_names'`, st.id, []any{&text}, func() {
		names, _ := parseJSON(text).([]any)
		for i := range min(len(names), len(goals)) {
			goals[i].Metric = value.Text(names[i])
		}
	})
	return goals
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

func (s *source) trial(st study, id int64) run.Incoming {
	in := run.Incoming{Params: map[string]any{}, Metrics: map[string]any{}, Seconds: math.NaN()}
	var name, text string
	var x, step float64
	s.each(`SELECT param_name, param_value, distribution_json FROM trial_params WHERE trial_id = ?`, id, []any{&name, &x, &text}, func() {
		distribution, _ := parseJSON(text).(map[string]any)
		attributes, _ := distribution["attributes"].(map[string]any)
		switch choices, _ := attributes["choices"].([]any); {
		case x >= 0 && int(x) < len(choices): // the value is the place of the choice
			in.Params[name] = choices[int(x)]
		case strings.HasPrefix(value.Text(distribution["name"]), "Int"):
			in.Params[name] = value.Number(x)
		default:
			in.Params[name] = value.AsReal(value.Number(x))
		}
	})
	s.each(`SELECT key, value_json FROM trial_user_attributes WHERE trial_id = ?`, id, []any{&name, &text}, func() {
		v := parseJSON(text)
		if x, _ := value.Float(v); value.Finite(x) { // only an objective marks a trial as diverged
			in.Metrics[name] = v
		}
	})
	number := func() float64 {
		if special, is := optunaSpecials[text]; is {
			return special
		}
		return x
	}
	var objective int
	s.each(`SELECT objective, coalesce(value, 0), value_type FROM trial_values WHERE trial_id = ?`,
		id, []any{&objective, &x, &text}, func() {
			in.Metrics[st.goals[min(objective, len(st.goals)-1)].Metric] = number()
		})
	s.each(
		`SELECT step, coalesce(intermediate_value, 0), intermediate_value_type FROM trial_intermediate_values WHERE trial_id = ?
			ORDER BY step`,
		id,
		[]any{&step, &x, &text},
		func() {
			in.Curve = append(in.Curve, run.Checkpoint{Step: step, Metric: st.goals[0].Metric, Value: number()})
		},
	)
	return in
}
