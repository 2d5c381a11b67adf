package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sweep/sweep/internal/external/program"
	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// journalFormat is Optuna's journal: a line of JSON for each operation.
var journalFormat = sourceFormat{
	recognises: func(h head) bool { return strings.HasPrefix(h.start, `{"op_code"`) },
	read:       (*reading).journal,
}

// The operations on studies. All later ones change a trial.
const (
	createStudy = iota
	deleteStudy
	_
	setStudyAttribute
	createTrial
)

var journalStates = []string{run.Running, run.Done, run.Pruned, run.Failed, run.Pending}

// A journal is what the operations so far have come to. Studies and trials are numbered as they are created.
type journal struct {
	studies []*study // nil once deleted
	trials  []*trial
	counts  map[*study]int64
}

// An operation is one line.
type operation map[string]any

func (o operation) number(key string) float64 { x, _ := value.Float(o[key]); return x }

func (o operation) object(key string) map[string]any {
	object, _ := o[key].(map[string]any)
	return object
}

func itemOf[T any](items []T, place float64) (item T) {
	if place >= 0 && place < float64(len(items)) {
		return items[int(place)]
	}
	return item
}

func (r *reading) journal() error {
	j := &journal{counts: map[*study]int64{}}
	err := dataset.WithText(r.Path, func(text io.Reader) error {
		lines := bufio.NewReader(text)
		for number := 1; ; number++ {
			line, err := lines.ReadBytes('\n')
			operations, fault := program.ParseObjects(bytes.TrimSpace(line))
			if fault != nil && err == nil { // the last line may still be being written
				return fmt.Errorf("%s:%d: this is no operation of Optuna's journal: %w", r.Path, number, fault)
			}
			for _, o := range operations {
				j.apply(o)
			}
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
	})

	live := slices.DeleteFunc(slices.Clone(j.studies), func(st *study) bool { return st == nil })
	for _, t := range j.trials {
		if err == nil && slices.Contains(live, t.study) {
			slices.SortStableFunc(t.Curve, func(a, b run.Checkpoint) int { return cmp.Compare(a.Step, b.Step) })
			err = r.addTrial(t, t.Started.String(), len(live)-1)
		}
	}
	return err
}

func (j *journal) apply(o operation) {
	st := itemOf(j.studies, o.number("study_id"))
	t := itemOf(j.trials, o.number("trial_id"))
	switch code := o.number("op_code"); {
	case code == createStudy:
		j.createStudy(o)
	case code <= createTrial && st == nil:
	case code == deleteStudy:
		j.studies[int(o.number("study_id"))] = nil
	case code == setStudyAttribute:
		st.nameGoals(o.object("system_attr")[metricNamesKey])
	case code == createTrial:
		t = newTrial(st, j.counts[st])
		t.State = run.Running
		t.apply(o)
		j.counts[st]++
		j.trials = append(j.trials, t)
	case code > createTrial && t != nil && (t.State == run.Running || t.State == run.Pending): // a finished trial takes no change
		t.apply(o)
	}
}

func (j *journal) createStudy(o operation) {
	const maximize = 2
	st := &study{name: value.Text(o["study_name"])}
	directions, _ := o["directions"].([]any)
	for _, direction := range directions {
		st.addGoal(direction == int64(maximize))
	}
	// Each worker that joins a study tries to create it.
	if st.goals != nil && !slices.ContainsFunc(j.studies, func(other *study) bool { return other != nil && other.name == st.name }) {
		j.studies = append(j.studies, st)
	}
}

// apply takes whatever an operation says of a trial. One that is added whole comes with all of it at once.
func (t *trial) apply(o operation) {
	if o["state"] != nil {
		t.State = itemOf(journalStates, o.number("state"))
	}
	for key, moment := range map[string]*time.Time{"datetime_start": &t.Started, "datetime_complete": &t.Ended} {
		if parsed, ok := parseTime(o[key]); ok {
			*moment = parsed
		}
	}
	if o["param_name"] != nil {
		t.setParam(value.Text(o["param_name"]), o.number("param_value_internal"), value.Text(o["distribution"]))
	}
	for name := range o.object("params") {
		t.setParam(name, operation(o.object("params")).number(name), value.Text(o.object("distributions")[name]))
	}

	values, _ := o["values"].([]any)
	if o["value"] != nil {
		values = []any{o["value"]}
	}
	for objective, v := range values {
		t.values[objective], _ = value.Float(v)
	}
	if o["step"] != nil {
		t.Curve = append(t.Curve, run.Checkpoint{Step: o.number("step"), Value: o.number("intermediate_value")})
	}
	for text := range o.object("intermediate_values") {
		step, _ := strconv.ParseFloat(text, 64)
		t.Curve = append(t.Curve, run.Checkpoint{Step: step, Value: operation(o.object("intermediate_values")).number(text)})
	}
	for _, plural := range []string{"", "s"} {
		for name, v := range o.object("user_attr" + plural) {
			t.setUserAttribute(name, v)
		}
		for name, v := range o.object("system_attr" + plural) {
			t.setSystemAttribute(name, v)
		}
	}
}
