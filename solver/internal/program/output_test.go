package program

import (
	"slices"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/value"
)

func read(text string, chunk int) (out Output, err error) {
	m := newMetrics(&log{}, func(cause error) { err = cause })
	for piece := range slices.Chunk([]byte(text), chunk) {
		_, _ = m.Write(piece)
	}
	return m.output(), err
}

func TestLinesAreMetricsOrLog(t *testing.T) {
	for _, c := range []struct {
		text, metrics, log string
		points             int
	}{
		{"hello\n{\"a\": 1}\n", `{"a":1}`, "hello\n", 0},
		{"{\"step\": 1, \"a\": 5}\n{\"step\": 2, \"a\": 4}", `{"a":4}`, "", 2},
		{"{\"a\": 1}\r\n{\"step\": 2, \"a\": 4}\r\n", `{"a":1}`, "", 1},
		{"{\"a\": NaN, \"b\": -Infinity, \"c\": \"NaN\"}\n", `{"a":null,"b":null,"c":"NaN"}`, "", 0},
		{"{\"a\": 1\n[1]\n{\"a\": 1} and more\n", `{}`, "{\"a\": 1\n[1]\n{\"a\": 1} and more\n", 0},
		{" 50%|###\r{\"test\": {\"loss\": 0.5}}\n", `{"test.loss":0.5}`, "", 0},
	} {
		out, err := read(c.text, 3)
		if err != nil || value.JSON(out.Metrics) != c.metrics || out.Log != c.log || len(out.Curve) != c.points {
			t.Errorf("%q: got %+v, %v", c.text, out, err)
		}
	}
}

func TestOutputIsBounded(t *testing.T) {
	out, err := read("first\n"+strings.Repeat("x", 5<<20)+"\n{\"a\": 1}\nlast\n", 1<<15)
	if err != nil || len(out.Log) > 2*logEnd+50 || !strings.HasPrefix(out.Log, "first") || !strings.HasSuffix(out.Log, "last\n") || out.Metrics["a"] == nil {
		t.Errorf("a flood gave %d bytes of log, %v and %v", len(out.Log), out.Metrics, err)
	}
	if _, err := read(`{"a": "`+strings.Repeat("x", maxLine)+"\"}\n", 1<<15); err == nil || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("a long line gave %v", err)
	}
	m := newMetrics(&log{}, nil)
	for step := range 3 * maxCurvePoints {
		m.addPoint(Point{float64(step), 1, "a"})
	}
	if curve := m.output().Curve; len(curve) > maxCurvePoints+1 || curve[len(curve)-1].Step != 3*maxCurvePoints-1 {
		t.Errorf("a long curve kept %d points", len(curve))
	}
}

func FuzzMetricLines(f *testing.F) {
	for _, seed := range []string{"{\"step\": 1, \"a\": NaN}\nlog", "{\"a\": {\"b\": [1e999]}}\r{", "{\"step\": \"x\"}\n\xff\n", `{"a.b":1,"a":{"b":2}}`} {
		f.Add(seed, uint8(2))
	}
	f.Fuzz(func(t *testing.T, text string, chunk uint8) {
		whole, _ := read(text, len(text)+1)
		pieces, _ := read(text, int(chunk)+1)
		if _, err := value.ParseObject(value.JSON(whole.Metrics)); err != nil {
			t.Errorf("the metrics cannot be stored: %v", err)
		}
		if whole.Log != pieces.Log || value.JSON(whole.Metrics) != value.JSON(pieces.Metrics) {
			t.Errorf("the outcome depends on how the output was cut: %+v and %+v", whole, pieces)
		}
	})
}

func TestPlaceholdersFillWholeWords(t *testing.T) {
	args, err := Expand([]string{"--lr={lr}", "{name}", "{{lr}}", "${HOME}", "print({x} )"}, map[string]any{"lr": 0.001, "name": "a b; $(c) {lr}"})
	if want := []string{"--lr=0.001", "a b; $(c) {lr}", "{lr}", "${HOME}", "print({x} )"}; err != nil || !slices.Equal(args, want) {
		t.Errorf("got %q, %v", args, err)
	}
	if _, err := Expand([]string{"{rl}"}, map[string]any{"lr": 1}); err == nil {
		t.Error("an unknown placeholder was accepted")
	}
}
