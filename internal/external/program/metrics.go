package program

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/sweep/sweep/internal/formats/tracker"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// Limits on what is kept of a program's metrics. Passing one costs only the values beyond it.
const (
	maxMetrics  = 100_000
	maxText     = 64 << 20 // of those that are no numbers
	maxWarnings = 10
)

// stepNames are the keys that serve as the step, the first that is there. All but the first are metrics too.
var stepNames = []string{"step", "global_step", "iteration", "epoch"}

// A field is one value of a report.
type field struct {
	metric *metric
	value  any
}

// A metric is what is known of one name.
type metric struct {
	name     string
	value    any // the last
	size     int
	stepped  bool
	stepless int // how many numbers it has had without a step
}

// metrics gathers what a program reports. It is safe for concurrent use.
type metrics struct {
	mu       sync.Mutex
	byName   map[string]*metric
	fields   []field // of the report in hand
	size     int
	curve    []run.Checkpoint  // unless it is observed
	warnings map[string]string // by subject
	observe  func(run.Checkpoint)
}

func newMetrics(observe func(run.Checkpoint)) *metrics {
	m := &metrics{observe: observe, byName: map[string]*metric{}, warnings: map[string]string{}}
	if observe == nil {
		m.observe = func(c run.Checkpoint) { m.curve = append(m.curve, c) }
	}
	return m
}

// warn keeps the first warning on each subject.
func (m *metrics) warn(subject, format string, args ...any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.warnLocked(subject, format, args...)
}

func (m *metrics) warnLocked(subject, format string, args ...any) {
	if m.warnings[subject] == "" && len(m.warnings) < maxWarnings {
		m.warnings[subject] = fmt.Sprintf(format, args...)
	}
}

// record takes one report.
func (m *metrics) record(object map[string]any) {
	history, isTrainerState := object["log_history"].([]any)
	for _, entry := range history {
		if report, is := entry.(map[string]any); is {
			m.record(report)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if isTrainerState {
		delete(object, "log_history")
		maps.DeleteFunc(object, func(name string, v any) bool {
			return m.byName[name] != nil || v == nil || slices.Contains(stepNames, name)
		})
	}
	m.fields = m.fields[:0]
	if _, isFinal := object["step"].(tracker.Final); isFinal {
		delete(object, "step")
		m.addObject("", object)
		m.commitFinal()
		return
	}
	m.addObject("", object)
	m.commit()
}

// recordJSON is record for the text of one plain object. It reports whether the text is that.
func (m *metrics) recordJSON(text []byte) bool {
	if bytes.Contains(text, []byte(`"log_history"`)) {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fields = m.fields[:0]
	if value.EachField(string(text), m.add) != nil {
		return false
	}
	m.commit()
	return true
}

func (m *metrics) addObject(prefix string, object map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		m.add([]byte(prefix+name), object[name])
	}
}

func (m *metrics) add(name []byte, v any) {
	switch inner := v.(type) {
	case map[string]any:
		if len(name) < 200 {
			m.addObject(string(name)+".", inner)
			return
		}
	case value.Real:
		x, _ := value.Float(v)
		v = value.Number(x)
	case []any:
		value.ReplaceReals(map[string]any{"": inner}, value.Number)
	}
	known := m.byName[string(name)]
	if known == nil && len(m.byName) >= maxMetrics {
		m.warnLocked("many", "%s and all later new names were not read, since a run may have 100,000 metrics", name)
		return
	}
	if known == nil {
		known = &metric{name: string(name), size: -1}
		m.byName[known.name] = known
	}
	m.fields = append(m.fields, field{known, v})
}

// takeStep returns the step of the report in hand, or NaN.
func (m *metrics) takeStep() float64 {
	for _, name := range stepNames {
		counter := m.byName[name]
		at := slices.IndexFunc(m.fields, func(f field) bool { return f.metric == counter })
		if at < 0 {
			continue
		}
		if step, numeric := value.Float(m.fields[at].value); numeric && value.Finite(step) {
			if name == stepNames[0] {
				m.fields = slices.Delete(m.fields, at, at+1)
			}
			return step
		}
	}
	return math.NaN()
}

// commit stores the report in hand. A number that comes again and again with no step forms a curve by its count.
func (m *metrics) commit() {
	step := m.takeStep()
	stepped := !math.IsNaN(step)
	for _, f := range m.fields {
		if _, numeric := value.Float(f.value); numeric && !stepped && !f.metric.stepped && f.metric.stepless == 1 {
			m.addPoint(f.metric, 1, f.metric.value)
		}
	}
	for _, f := range m.fields {
		_, numeric := value.Float(f.value)
		switch {
		case !numeric:
			m.setOther(f, stepped)
			continue
		case stepped:
			f.metric.stepped = true
			m.addPoint(f.metric, step, f.value)
		case !f.metric.stepped:
			f.metric.stepless++
			if f.metric.stepless > 1 {
				m.addPoint(f.metric, float64(f.metric.stepless), f.value)
			}
		}
		f.setNumber()
	}
}

func (f field) setNumber() {
	f.metric.value = f.value
	f.metric.size = max(f.metric.size, 0)
}

// commitFinal stores the report in hand as last values, and adds to no curve.
func (m *metrics) commitFinal() {
	for _, f := range m.fields {
		if _, numeric := value.Float(f.value); numeric {
			f.setNumber()
		} else {
			m.setOther(f, f.metric.stepped)
		}
	}
}

func (m *metrics) addPoint(of *metric, step float64, v any) {
	x, numeric := value.Float(v)
	if !numeric || !value.Finite(x) {
		x = math.NaN()
	}
	m.observe(run.Checkpoint{Step: step, Metric: of.name, Value: x})
}

// setOther stores a value that is no number. It does not replace the last number of a curve.
func (m *metrics) setOther(f field, stepped bool) {
	name := f.metric.name
	text, isText := f.value.(string)
	_, isQuotedNumber := parseNumber(text)
	_, isList := f.value.([]any)
	switch {
	case f.metric.stepped && stepped:
		if f.value != nil {
			m.warnLocked("cell "+name, "%s was given as %.40s, which is no number, so its curve lacks that point",
				name, value.JSON(f.value))
		}
		return
	case isText && isQuotedNumber:
		m.warnLocked("quoted "+name, "%s was printed in quotes, so it is text, and was not read as a number", name)
	case isList && stepped:
		m.warnLocked("list", "%s is a list, so it makes no curve", name)
	}

	size := len(value.JSON(f.value))
	if m.size+size-max(0, f.metric.size) > maxText {
		m.warnLocked("large", "%s was not read, since a run's texts and lists may take 64 MiB", name)
		return
	}
	m.size += size - max(0, f.metric.size)
	f.metric.value = f.value
	f.metric.size = size
}

// has reports whether a name has had a value.
func (m *metrics) has(name string) bool { return m.byName[name] != nil && m.byName[name].size >= 0 }

func (m *metrics) output() run.Output {
	out := run.Output{Metrics: make(map[string]any, len(m.byName)), Curve: m.curve}
	for name, known := range m.byName {
		if m.has(name) {
			out.Metrics[name] = known.value
		}
	}
	if len(m.warnings) > 0 {
		out.Warnings = slices.Sorted(maps.Values(m.warnings))
	}
	return out
}
