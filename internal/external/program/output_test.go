package program

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/external/runlog"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/secret"
	"github.com/sweep/sweep/internal/value"
)

func read(text string, chunk int) (out run.Output, err error) {
	r := newReading(Call{}, secret.Masker{})
	for piece := range slices.Chunk([]byte(text), chunk) {
		_, _ = r.stdout.Write(piece)
	}
	return r.finish(Call{}, true)
}

func TestLinesAreMetricsOrLog(t *testing.T) {
	for _, c := range []struct {
		text, metrics, log string
		points             int
	}{
		{"hello\n{\"a\": 1}\n", `{"a":1}`, "hello\n", 0},
		{"{\"step\": 1, \"a\": 5}\n{\"step\": 2, \"a\": 4}", `{"a":4}`, "", 2},
		{"{\"a\": 1}\r\n{\"step\": 2, \"a\": 4}\r\n", `{"a":4}`, "", 1},
		{"{'a': np.float32(0.5), 'b': tensor(2., device='cuda:0'), 'c': (1,), 'd': None, " +
			"'e': nan}\n", `{"a":0.5,"b":2,"c":[1],"d":null,"e":null}`, "", 0},
		{"{'a': {0: 1, -2: np.True_}, 'b': array([1. , 0.5], dtype=float32), 'c': tensor([2.])}\n",
			`{"a.-2":true,"a.0":1,"b":[1,0.5],"c":[2]}`, "", 0},
		{"{\"a\": 3}\n{\"a\": 2}\n", `{"a":2}`, "", 2},
		{"{\"epoch\": 0, \"a\": 3}\n", `{"a":3,"epoch":0}`, "", 2},
		{"{\"a\": NaN, \"b\": -Infinity, \"c\": \"NaN\"}\n", `{"a":null,"b":null,"c":"NaN"}`, "", 0},
		{"{\"a\": 1\n[1]\n{\"a\": 1} and more\n", `{}`, "{\"a\": 1\n[1]\n{\"a\": 1} and more\n", 0},
		{" 50%|###\r{\"test\": {\"loss\": 0.5}}\n", `{"test.loss":0.5}`, " 50%|###", 0},
		{"\r10%|#  |{\"step\": 1, \"a\": 3}\n\r20%|## |{\"step\": 2, \"a\": 2}\n", `{"a":2}`, "20%|## |", 2},
		{"{\"a\": 1.0}{\"b\": NaN}\n\n", `{"a":1,"b":null}`, "\n", 0},
		{"config: {\"a\": 1}\n", `{}`, "config: {\"a\": 1}\n", 0},
	} {
		out, err := read(c.text, 3)
		if err != nil || value.JSON(out.Metrics) != c.metrics || out.Log != c.log || len(out.Curve) != c.points {
			t.Errorf("%q: got %+v, %v", c.text, out, err)
		}
	}
}

func TestOutputIsBounded(t *testing.T) {
	out, err := read("first\n"+strings.Repeat("x", 5<<20)+"\n{\"a\": 1}\nlast\n", 1<<15)
	if err != nil || len(out.Log) > 2*runlog.End+80 || !strings.HasPrefix(out.Log, "first") ||
		!strings.HasSuffix(out.Log, "last\n") || out.Metrics["a"] == nil {
		t.Errorf("a flood gave %d bytes of log, %v and %v", len(out.Log), out.Metrics, err)
	}
	out, _ = read(`{"a": "`+strings.Repeat("x", maxLine)+"\"}\n{\"b\": 1}", 1<<15)
	if out.Metrics["b"] == nil || !strings.Contains(strings.Join(out.Warnings, ""), "64 MiB") {
		t.Errorf("a long line gave %v", out.Warnings)
	}
}

func FuzzMetricLines(f *testing.F) {
	for _, seed := range []string{"{\"step\": 1, \"a\": NaN}\nlog", "{\"a\": {\"b\": [1e999]}}\r{", "{\"step\": " +
		"\"x\"}\n\xff\n", `{"a.b":1,"a":{"b":2}}`} {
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

func TestWhatIsNotReadIsSaid(t *testing.T) {
	for text, warning := range map[string]string{
		`{"loss": "0.5"}`:         "in quotes",
		`{"step": "1", "a": 2}`:   "step was printed in quotes",
		`[rank 0] {"loss": 0.5}`:  "not read",
		`{"loss": 0.5{"loss": 1}`: "not read",
		`{"step": 1, "a": [9]}`:   "makes no curve",
		`{"step": 1, "a": 9}{"step": 1, "a": 9}{"a": 2}{"a": 2}`:       "",
		`{"step": 1, "a": 9, "time": 1}{"step": 1, "b": 2, "time": 2}`: "",
		`{"name": "run"}` + "\nplain: 1":                               "",
	} {
		out, _ := read(text, 5)
		if said := strings.Join(out.Warnings, ""); !strings.Contains(said, warning) || warning == "" && said != "" {
			t.Errorf("%s: got %q, want %q", text, said, warning)
		}
	}
}

func TestTheLastMatchCountsWhetherOrNotItIsFinite(t *testing.T) {
	call := Call{Patterns: []*regexp.Regexp{regexp.MustCompile(`loss: (?P<loss>[\d.]+)`)}}
	for text, want := range map[string]float64{"best loss: inf\nloss: 0.25\n": 0.25, "loss: 0.25\nloss: inf\n": math.Inf(1)} {
		r := newReading(call, secret.Masker{})
		_, _ = r.stdout.Write([]byte(text))
		if out, _ := r.finish(call, true); out.Metrics["loss"] != want {
			t.Errorf("%q gives %+v", text, out)
		}
	}
}

func TestAPatternOfDigitsReadsADivergence(t *testing.T) {
	for _, word := range []string{"nan", "NaN", "-inf"} {
		call := Call{Patterns: []*regexp.Regexp{regexp.MustCompile(`epoch (?P<step>\d+) loss (?P<loss>\d+\.\d{4})`)}}
		r := newReading(call, secret.Masker{})
		_, _ = r.stdout.Write([]byte("epoch 1 loss 0.5000\nepoch 2 loss " + word + "\n"))
		out, _ := r.finish(call, true)
		if value.JSON(out.Metrics) != `{"loss":null}` || len(out.Curve) != 2 {
			t.Errorf("%s: got %+v", word, out)
		}
	}
}
