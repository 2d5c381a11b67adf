package importer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// An mlflowRun is what both of MLflow's stores hold of a run.
type mlflowRun struct {
	id, name, status string
	started, ended   int64 // in milliseconds; 0 if not known
	params, tags     map[string]string
	points           []mlflowPoint
}

type mlflowPoint struct {
	run.Checkpoint
	timestamp int64
}

// paramValue gives a parameter its type back, since MLflow stores what Python's str makes of it.
func paramValue(text string) any {
	if v, known := map[string]any{"True": true, "False": false, "None": nil}[text]; known {
		return v
	}
	if looksLikeHash(text) || strings.EqualFold(text, "nan") {
		return text
	}
	switch v := parseJSON(text).(type) {
	case int64, value.Real, []any:
		return v
	case float64:
		if !strings.Contains(text, ".") || !strings.HasSuffix(text, "0") ||
			strings.Contains(text, "e") { // Python never prints 3.10 for a float
			return v
		}
	}
	return text
}

func (m mlflowRun) incoming(sweep string) run.Incoming {
	in := run.Incoming{Sweep: sweep, Key: m.id, Note: m.name, Params: map[string]any{}, Metrics: map[string]any{}, Seconds: math.NaN()}
	in.State, _ = stateOf(m.status)
	in.State = cmp.Or(in.State, run.Lost)
	for moment, milliseconds := range map[*time.Time]int64{&in.Started: m.started, &in.Ended: m.ended} {
		if milliseconds > 0 {
			*moment = time.UnixMilli(milliseconds)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.tags)) {
		if !strings.HasPrefix(name, "mlflow.") {
			in.Tags = append(in.Tags, name+"="+m.tags[name])
		}
	}
	in.Note += "\n" + m.tags["mlflow.note.content"]
	if commit := m.tags["mlflow.source.git.commit"]; commit != "" {
		in.Note = strings.TrimSpace(in.Note) + "\ncommit " + commit
	}
	in.Note = strings.TrimSpace(in.Note)
	for name, text := range m.params {
		in.Params[name] = paramValue(text)
	}
	slices.SortStableFunc(m.points, func(a, b mlflowPoint) int {
		return cmp.Or(cmp.Compare(a.Metric, b.Metric), cmp.Compare(a.Step, b.Step), cmp.Compare(a.timestamp, b.timestamp),
			cmp.Compare(a.Value, b.Value)) // as in MLflow, the largest of a tie counts
	})
	for from := 0; from < len(m.points); {
		to := from + 1
		for to < len(m.points) && m.points[to].Metric == m.points[from].Metric {
			to++
		}
		in.Metrics[m.points[from].Metric] = m.points[to-1].Value
		in.Curve = append(in.Curve, curveOf(m.points[from:to])...)
		from = to
	}
	slices.SortStableFunc(in.Curve, func(a, b run.Checkpoint) int { return cmp.Compare(a.Step, b.Step) })
	return in
}

// curveOf returns that of one metric. MLflow gives a value that was logged without a step the step 0:
// one such is only a final value, and several are numbered in turn.
func curveOf(points []mlflowPoint) (curve []run.Checkpoint) {
	stepless := points[0].Step == 0 && points[len(points)-1].Step == 0
	if stepless && len(points) == 1 {
		return nil
	}
	for i, p := range points {
		if stepless {
			p.Step = float64(i)
		}
		curve = append(curve, p.Checkpoint)
	}
	return curve
}

// unclamped undoes the SQL store's way with infinity, which it stores as the largest float.
func unclamped(x float64) float64 {
	if math.Abs(x) == math.MaxFloat64 {
		return math.Inf(int(math.Copysign(1, x)))
	}
	return x
}

func (s *source) mlflow() {
	const live = ` FROM runs r JOIN experiments e USING (experiment_id) WHERE r.lifecycle_stage = ?1 AND e.lifecycle_stage = ?1`
	var experiments int
	s.each(`SELECT count(DISTINCT experiment_id)`+live, "active", []any{&experiments}, func() {})
	var m mlflowRun
	var experiment string
	s.each(
		`SELECT e.name, run_uuid, coalesce(r.name, ''), status, coalesce(start_time, 0), coalesce(end_time, 0)`+live+` ORDER BY `+
			`start_time, run_uuid`,
		"active",
		[]any{&experiment, &m.id, &m.name, &m.status, &m.started, &m.ended},
		func() {
			own := s.mlflowSettings(m.id)
			m.params = own.params
			m.tags = own.tags
			m.points = nil
			m.inherit(s.mlflowSettings)
			var p mlflowPoint
			var isNaN bool
			s.each(`SELECT key, value, step, timestamp, is_nan FROM metrics WHERE run_uuid = ? ORDER BY rowid`, m.id,
				[]any{&p.Metric, &p.Value, &p.Step, &p.timestamp, &isNaN}, func() {
					if p.Value = unclamped(p.Value); isNaN {
						p.Value = math.NaN()
					}
					m.points = append(m.points, p)
				})
			s.fail(s.add(m.incoming(s.sweepName(experiment, experiments-1)), "run "+m.id))
		},
	)
}

const parentTag = "mlflow.parentRunId"

// inherit gives a nested run the parameters of its parents, and names the nearest, so that children of two parents are not pooled.
func (m *mlflowRun) inherit(find func(id string) mlflowRun) {
	seen := map[string]bool{m.id: true}
	for id := m.tags[parentTag]; id != "" && !seen[id]; {
		seen[id] = true
		parent := find(id)
		for name, text := range parent.params {
			m.params[name] = cmp.Or(m.params[name], text)
		}
		m.params["parent"] = cmp.Or(m.params["parent"], strings.TrimSpace(fmt.Sprintf("%s (%.8s)", parent.name, id)))
		id = parent.tags[parentTag]
	}
}

func (s *source) mlflowSettings(id string) mlflowRun {
	m := mlflowRun{params: map[string]string{}, tags: map[string]string{}}
	var name, text string
	s.each(`SELECT coalesce(name, '') FROM runs WHERE run_uuid = ?`, id, []any{&m.name}, func() {})
	s.each(`SELECT key, value FROM params WHERE run_uuid = ?`, id, []any{&name, &text}, func() { m.params[name] = text })
	if s.has("tags") {
		s.each(`SELECT key, coalesce(value, '') FROM tags WHERE run_uuid = ?`, id, []any{&name, &text}, func() { m.tags[name] = text })
	}
	return m
}
