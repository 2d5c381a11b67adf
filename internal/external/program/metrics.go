package program

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// Limits on what is kept of a program's metrics.
const (
	maxMetrics     = 1000
	maxCurvePoints = 100_000
	maxWarnings    = 10
	// earlyPoints is how many of a curve's first steps count as its start, when one of them comes again.
	earlyPoints = 100
)

// A series is one metric's curve. It keeps every stride-th point, and the latest.
type series struct {
	points       []run.Checkpoint
	latest       run.Checkpoint
	seen, stride int
	early        []float64 // its first steps, as they were printed
	printed      float64   // its latest step, as it was printed
	shift        float64   // that was added to it
}

// metrics gathers what a program reports. It is safe for concurrent use.
type metrics struct {
	mu          sync.Mutex
	final, last map[string]any
	curves      map[string]*series
	kept, size  int
	shift       float64 // added to each step, since the steps started again
	highest     float64
	warnings    map[string]string // by subject

	fail    func(error)
	observe func(run.Checkpoint) // may be nil
}

func newMetrics(fail func(error), observe func(run.Checkpoint)) *metrics {
	return &metrics{
		fail:     fail,
		observe:  observe,
		final:    map[string]any{},
		last:     map[string]any{},
		curves:   map[string]*series{},
		warnings: map[string]string{},
	}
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

func (m *metrics) record(object map[string]any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value.ReplaceReals(object, value.Number)
	step, onCurve := value.Float(object["step"])
	onCurve = onCurve && value.Finite(step)
	into := m.final
	if onCurve {
		delete(object, "step")
		into = m.last
		flatten("", object, func(name string, _ any) { m.noticeRestart(name, step) })
		m.noticeRepeat(object, step)
	}
	flatten("", object, func(name string, v any) {
		m.noticeLoss(name, v, onCurve)
		if !m.store(into, name, v) {
			m.fail(errors.New("the program printed more than the limit of 1,000 different metrics, or 2 MiB of them"))
			return
		}
		if text, quoted := v.(string); quoted {
			if _, numeric := parseNumber(text); numeric {
				m.warnLocked("quoted "+name, "%s was printed in quotes, so it is text, and was not read as a number", name)
			}
		}
		if x, numeric := value.Float(v); numeric && onCurve {
			m.addPoint(name, step, x)
		}
	})
}

// noticeLoss warns where a number is about to be dropped, in a way that the program's author may not expect.
func (m *metrics) noticeLoss(name string, v any, onCurve bool) {
	final, hasFinal := m.final[name]
	_, numeric := value.Float(v)
	_, isList := v.([]any)
	switch {
	case onCurve && isList:
		m.warnLocked("list", "%s is a list, so it makes no curve", name)
	case !numeric || !hasFinal || value.JSON(final) == value.JSON(v):
	case onCurve:
		m.warnLocked(
			"early final",
			"%s was given without a step before its curve ended, and that value counts as final; "+
				"give it a step if it is a point of the curve",
			name,
		)
	default:
		m.warnLocked(
			"stepless",
			"%s was given several times with no step, so only its last value was read; add a step to make a curve",
			name,
		)
	}
}

func (m *metrics) store(into map[string]any, name string, v any) (fits bool) {
	size := len(name) + len(value.JSON(v))
	old, known := into[name]
	if known {
		size -= len(name) + len(value.JSON(old))
	}
	if m.size+size > 2*maxLine || !known && len(into) == maxMetrics {
		return false
	}
	into[name], m.size = v, m.size+size
	return true
}

func flatten(prefix string, object map[string]any, visit func(name string, v any)) {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		v := object[name]
		if inner, nested := v.(map[string]any); nested && len(prefix) < 200 {
			flatten(prefix+name+".", inner, visit)
		} else {
			visit(prefix+name, v)
		}
	}
}

// noticeRepeat warns of a point that brings nothing new for its step but other values, as when two series share their names.
func (m *metrics) noticeRepeat(object map[string]any, step float64) {
	replaced, adds := "", false
	flatten("", object, func(name string, v any) {
		x, numeric := value.Float(v)
		switch s := m.curves[name]; {
		case !numeric:
		case s == nil || s.latest.Step != step+m.shift:
			adds = true
		case value.Differ(x, s.latest.Value):
			replaced = name
		}
	})
	if replaced != "" && !adds {
		m.warnLocked(
			"back",
			"%s was given twice for one step, and the later value replaced the earlier; give each series a name of its own",
			replaced,
		)
	}
}

// noticeRestart lets the steps count on when a metric comes back to one of its first, as it may in each epoch.
func (m *metrics) noticeRestart(name string, step float64) {
	s := m.curves[name]
	switch {
	case s == nil || s.shift != m.shift || step >= s.printed:
	case slices.Contains(s.early, step):
		gap := 1.0
		if len(s.early) > 1 {
			gap = math.Abs(s.early[1] - s.early[0])
		}
		m.shift = m.highest + gap - step
		m.warnLocked("restart", "the step restarted, so later steps count on from the highest before; print one step that only grows")
	default:
		m.warnLocked("back", "the step went back, and where one was repeated, the later value replaced the earlier")
	}
}

func (m *metrics) addPoint(name string, step, x float64) {
	if !value.Finite(x) {
		x = math.NaN()
	}
	p := run.Checkpoint{Step: step + m.shift, Metric: name, Value: x}
	s := m.curves[name]
	if s == nil {
		s = &series{stride: 1}
		m.curves[name] = s
	}
	if len(s.early) < earlyPoints && !slices.Contains(s.early, step) {
		s.early = append(s.early, step)
	}
	if s.seen%s.stride == 0 {
		s.points = append(s.points, p)
		m.kept++
		if m.observe != nil {
			m.observe(p)
		}
	}
	s.seen++
	s.latest = p
	s.printed = step
	s.shift = m.shift
	m.highest = max(m.highest, p.Step)
	if m.kept > maxCurvePoints {
		m.thin(s)
	}
}

// thin halves the longest curve, which is the given one unless another is longer.
func (m *metrics) thin(s *series) {
	for _, name := range slices.Sorted(maps.Keys(m.curves)) {
		if other := m.curves[name]; len(other.points) > len(s.points) {
			s = other
		}
	}
	half := make([]run.Checkpoint, (len(s.points)+1)/2)
	for i := range half {
		half[i] = s.points[2*i]
	}
	m.kept -= len(s.points) - len(half)
	s.points, s.stride = half, 2*s.stride
}

func (m *metrics) output() run.Output {
	maps.Copy(m.last, m.final)
	out := run.Output{Metrics: m.last}
	for _, s := range m.curves {
		if (s.seen-1)%s.stride != 0 {
			s.points = append(s.points, s.latest)
		}
		out.Curve = append(out.Curve, s.points...)
	}
	if len(m.warnings) > 0 {
		out.Warnings = slices.Sorted(maps.Values(m.warnings))
	}
	return out
}
