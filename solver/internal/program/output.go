package program

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"sync"

	"github.com/sweep/sweep/internal/value"
)

// Limits on what is kept of a program's output.
const (
	maxLine        = 1 << 20
	logEnd         = 64 << 10
	maxMetrics     = 1000
	maxCurvePoints = 100_000
)

// A log keeps the first and the last bytes written to it.
type log struct {
	mu         sync.Mutex
	head, tail []byte
	written    int64
}

func (l *log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.written += int64(len(p))
	room := min(len(p), logEnd-len(l.head))
	l.head = append(l.head, p[:room]...)
	l.tail = append(l.tail, p[max(room, len(p)-logEnd):]...)
	if len(l.tail) > 2*logEnd {
		l.tail = slices.Delete(l.tail, 0, len(l.tail)-logEnd)
	}
	return len(p), nil
}

func (l *log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	tail, gap := l.tail[max(0, len(l.tail)-logEnd):], ""
	if lost := l.written - int64(len(l.head)+len(tail)); lost > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out]\n", lost)
	}
	return string(bytes.ToValidUTF8(slices.Concat(l.head, []byte(gap), tail), []byte("\uFFFD")))
}

// A Point is one value of a curve. It is NaN where the program printed no finite number.
type Point struct {
	Step, Value float64
	Metric      string
}

// A series is one metric's curve. It keeps every stride-th point, and the latest.
type series struct {
	points       []Point
	latest       Point
	seen, stride int
}

// metrics splits a program's stdout into lines of metrics and the log.
type metrics struct {
	log         *log
	line        []byte
	overlong    bool
	final, last map[string]any
	curves      map[string]*series
	kept, size  int
	fail        func(error)
}

func newMetrics(l *log, fail func(error)) *metrics {
	return &metrics{log: l, fail: fail, final: map[string]any{}, last: map[string]any{}, curves: map[string]*series{}}
}

var objectStart = regexp.MustCompile(`^\s*\{\s*"`)

func (m *metrics) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		complete := piece[len(piece)-1] == '\n'
		if m.overlong {
			_, _ = m.log.Write(piece)
			m.overlong = !complete
			continue
		}
		m.line = append(m.line, piece...)
		if len(bytes.TrimRight(m.line, "\r\n")) > maxLine || len(m.line) > 2*maxLine {
			if objectStart.Match(m.line[:256]) {
				m.fail(errors.New("a line of metrics is longer than the limit of 1 MiB"))
			}
			_, _ = m.log.Write(m.line)
			m.line, m.overlong = m.line[:0], !complete
		} else if complete {
			m.endLine()
		}
	}
	return len(p), nil
}

// nonFinite matches JSON strings, so as to pass over them, and the bare words for numbers that JSON lacks.
var nonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\b(?i:nan|inf(?:inity)?)\b`)

func (m *metrics) endLine() {
	line := m.line
	m.line = m.line[:0]
	// A progress bar may have left text before a carriage return.
	text := bytes.TrimSpace(line)
	text = bytes.TrimSpace(text[bytes.LastIndexByte(text, '\r')+1:])
	if bytes.HasPrefix(text, []byte("{")) {
		object, err := value.ParseObject(string(text))
		if err != nil {
			object, err = value.ParseObject(nonFinite.ReplaceAllStringFunc(string(text), func(token string) string {
				if token[0] == '"' {
					return token
				}
				return "1e999"
			}))
		}
		if err == nil {
			m.record(object)
			return
		}
	}
	_, _ = m.log.Write(line)
}

func (m *metrics) record(object map[string]any) {
	step, onCurve := value.Float(object["step"])
	into := m.final
	if onCurve = onCurve && value.Finite(step); onCurve {
		delete(object, "step")
		into = m.last
	}
	flatten("", object, func(name string, v any) {
		size := len(name) + len(value.JSON(v))
		old, known := into[name]
		if known {
			size -= len(name) + len(value.JSON(old))
		}
		if m.size+size > 2*maxLine || !known && len(into) == maxMetrics {
			m.fail(errors.New("the program printed more than the limit of 1,000 different metrics, or 2 MiB of them"))
			return
		}
		into[name], m.size = v, m.size+size
		if x, numeric := value.Float(v); numeric && onCurve {
			if !value.Finite(x) {
				x = math.NaN()
			}
			m.addPoint(Point{step, x, name})
		}
	})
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

// addPoint thins the longest curve by half whenever the curves together pass their limit.
func (m *metrics) addPoint(p Point) {
	s := m.curves[p.Metric]
	if s == nil {
		s = &series{stride: 1}
		m.curves[p.Metric] = s
	}
	if s.seen%s.stride == 0 {
		s.points = append(s.points, p)
		m.kept++
	}
	s.seen, s.latest = s.seen+1, p
	if m.kept <= maxCurvePoints {
		return
	}
	for _, other := range m.curves {
		if len(other.points) > len(s.points) {
			s = other
		}
	}
	half := make([]Point, (len(s.points)+1)/2)
	for i := range half {
		half[i] = s.points[2*i]
	}
	m.kept -= len(s.points) - len(half)
	s.points, s.stride = half, 2*s.stride
}

func (m *metrics) output() Output {
	m.endLine()
	maps.Copy(m.last, m.final)
	out := Output{Metrics: m.last, Log: m.log.String()}
	for _, s := range m.curves {
		if (s.seen-1)%s.stride != 0 {
			s.points = append(s.points, s.latest)
		}
		out.Curve = append(out.Curve, s.points...)
	}
	return out
}
