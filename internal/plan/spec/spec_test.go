package spec

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

var errEnough = errors.New("enough")

// expand returns one parameter of each of the first points, or with no name all of them.
func expand(source Source, name string) (values []string, err error) {
	source.Kinds = []settings.Kind{
		{
			Name: "rates",
			Options: []settings.Option{
				{Name: "x", Takes: settings.Quantity},
				{Name: "metric", Takes: settings.Metric},
				{Name: "theory", Takes: settings.Formula},
				{Name: "best-over", Takes: settings.Axes},
			},
		},
		{Name: "means", Options: []settings.Option{{Name: "where", Takes: settings.Formula}}},
	}
	s, err := Load(source)
	if err != nil {
		return nil, err
	}
	_, err = s.Expand(context.Background(), func(p Resolved) error {
		if name == "" {
			values = append(values, value.JSON(map[string]any(p.Task.Params)))
		} else {
			values = append(values, value.JSON(p.Task.Params[name]))
		}
		if len(values) == 500 {
			return errEnough
		}
		return nil
	})
	return values, err
}

const base = "grid:\n  r: 0\n  nu: 0.5\n"

func TestGridsExpand(t *testing.T) {
	for _, c := range []struct{ text, name, want string }{
		{"  n: {from: 1e3, to: 1e6, count: 4, scale: log}", "n", "1000 10000 100000 1000000"},
		{"  n: {from: 1, to: 3, count: 9}", "n", "1 2 3"},
		{"  n: {from: 2, to: 16, step: 2, scale: log}", "n", "2 4 8 16"},
		{"  n: 9\n  tail: {from: 0.1, to: 0.3, step: 0.1}", "L", "1 2 3"},
		{"  n: 9\n  gamma: [1e-3, 0.001, 1.0e-3]", "gamma", "0.001"},
		{"  n: [999999999999999999, 1e18]", "n", "999999999999999999 1000000000000000000"},
		{"  n: 9\n  b: [1, 2]\n  gamma: [0.1, 0.2]\nzip: [[b, gamma]]", "gamma", "0.1 0.2"},
		{"  n: 100000\nderive: {L: ceil(T / 4), T: ceil(n^(1/5))}", "L", "3"},
		{"  n: 100\n  b: [1, 10, 11]\nwhere: [b <= sqrt(n)]", "b", "1 10"},
		{"  n: 10\n  L: [5, 11]", "L", "5"},
		{"  n: {from: 0.1, to: 0.9, count: 3}\ncommand: [go]", "n", "0.1 0.5 0.9"},
		{"  n: {from: 10, to: 100, count: 3, scale: log}\ncommand: [go]", "n", "10 32 100"},
		{"  n: 10\nreport: {kind: rates, theory: -1 / b}", "b", "1"},
		{"  n: 10\nreplicates: 3", "seed", "1 2 3"},
		{"  n: 10\nreplicates: 2\nsolver: [sgd, exact]", "seed", "1 2 null"},
		{"  n: 10\n  x: [no, \"010\", 1e3, [1, a], true]\ncommand: [go]", "x", `"no" "010" 1000 [1,"a"] true`},
	} {
		got, err := expand(Source{Text: base + c.text}, c.name)
		if err != nil || strings.Join(got, " ") != c.want {
			t.Errorf("%q: %s is %v, want %s (%v)", c.text, c.name, got, c.want, err)
		}
	}
}

func TestWordsReplaceAxesAndNameTheSweep(t *testing.T) {
	source := Source{Text: "name: a\n" + base + "  n: 10", Words: []string{"n=1e3,20", "γ=0.1"}}
	got, err := expand(source, "n")
	if s, _ := Load(source); err != nil || !slices.Equal(got, []string{"1000", "20"}) || s.Name != "a+n=1e3,20+γ=0.1" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestRaisingASamplesCountKeepsItsPoints(t *testing.T) {
	for _, method := range []string{"random", "halton"} {
		draw := func(count int) []string {
			text := fmt.Sprintf("  n: {from: 10, to: 1e6, scale: log}\n  gamma: {from: 0.01, to: 0.1}\nsample: {count: %d, method: %s}",
				count, method)
			got, err := expand(Source{Text: base + text}, "")
			if err != nil || len(got) != count {
				t.Fatalf("%s: %d points, %v", method, len(got), err)
			}
			return got
		}
		if !slices.Equal(draw(20), draw(300)[:20]) {
			t.Errorf("%s: the first points changed", method)
		}
	}
}

func TestASampleFavoursNoWholeNumber(t *testing.T) {
	got, err := expand(Source{Text: base + "  n: {from: 1, to: 3}\n  c: {from: 0.1, to: 0.2}\nsample: {count: 300, method: halton}"}, "n")
	for _, n := range []string{"1", "2", "3"} {
		if count := strings.Count(strings.Join(got, ""), n); err != nil || count < 95 || count > 105 {
			t.Errorf("n = %s was drawn %d times in 300 (%v)", n, count, err)
		}
	}
}

func TestSpecsAsPeopleTypeThem(t *testing.T) {
	const clean = "replicates: 2\ngrid:\n  r: 0.5\n  nu: [0.5, 1]\n  n: 1000\n  gamma: 0.01\n  design: gaussian\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want, _ := expand(Source{Text: clean}, "")
	for name, text := range map[string]string{
		"BOM": "\uFEFF" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16, "capitals": strings.ToUpper(clean),
		"Greek":   strings.NewReplacer("nu", "ν", "gamma", "γ").Replace(clean),
		"quoted":  strings.NewReplacer("1000", `"1000"`, "0.01", "'1e-2'").Replace(clean),
		"1_000":   strings.Replace(clean, "1000", "1_000", 1),
		"markers": "---\n" + clean + "...\n",
		"JSON": "{\n\t\"replicates\": 2,\n\t\"grid\": {\"r\": 0.5, \"nu\": [0.5,1], \"n\": 1e3, \"gamma\": 0.01, \"design\": " +
			"\"gaussian\"}\n}",
	} {
		path := filepath.Join(t.TempDir(), "spec.yaml")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if got, err := expand(Source{File: path}, ""); err != nil || len(got) != 4 || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

var mistakes = map[string]string{
	"  n: 10\n  gama: 1":            `:5: unknown parameter "gama" for solver sgd; did you mean "gamma"?`,
	"  n: 10\n  tail: [0.5,\n   2]": ":6: tail is 2, but must lie in (0, 1]",
	"  n: [1.000, 10.000]":          "thousands separator",
	"  n: 10\n  lr: 1":              "here that is called gamma",
	"  n: 10\n  method: gd":         "it is one of solver descent",
	"  n: 10\n  L: 0.5":             "is called tail",
	"  n: 10\n  b: n / 2":           "belongs under derive",
	"  n: 1..4":                     "write a range as",
	"  n: 10\n  c: 0.1, 0.2":        "write a list in brackets",
	"  n: 10\n  schedule: single\nwhere: [schedule != 'Single']": `schedule is never "Single"; did you mean "single"?`,
	"  n: 10\nreport: {kind: rates, x: seed}":                    "cannot be the seed",
	"  n: 10\nreport: {kind: means, where: q > 1}":               `unknown name "q"`,
	"  n: 2.7":                                                ":4: n is 2.7, but must be a whole number",
	"  n: 10\nderive:\n  b: n / 4":                            ":6: b is 2.5, but must be a whole number",
	"  n: 10\nderive: {b: L, L: b}":                           "cycle",
	"  n: 10\nderive: {gamma: 1 / r}":                         "is +Inf",
	"  n: 10\nderive: {gamma: now()}":                         "now",
	"  n: 10\nwhere: [n > 10]":                                "the grid is empty",
	"  n: 10\n  b: [1, 2, 3]\n  c: [0.1, 0.2]\nzip: [[b, c]]": "b has 3 values and c has 2",
	"  n: 10\nwhere: ! (n == 1)":                              ":5: YAML takes a leading ! for a tag",
	"  n: 10\nwhere:\n  - !(n == 1)":                          ":6: YAML takes a leading ! for a tag",
	"  n: 10\n  c: 0.1\n b: 1\n  d: 4":                        ":6: this line is indented unlike",
	"  n: 10\n    b: 1\n  d: 4":                               ":5: this line is indented too far",
	"  n: [10, 100\n  b: 1\n  d: 4":                           ":4: did not find expected ',' or ']'; close every bracket",
	"  n: 10\nwhere: [n in [1, 10]]\nname: a":                 ":5: did not find expected ',' or ']'",
	"  n: 10\nderive:\n  b: n > 1 ? 1 : 2\nname: a":           ":6: this line is indented too far, or its value holds a colon",
	"  n: 10\nreport: {kind: rates, metric: excess_rsk}": `:5: the report's metric is "excess_rsk", which no run will have; ` +
		`did you mean "excess_risk"?`,
	"  n: 10\nreport: {kind: rates, x: pases}": `did you mean "passes"?`,
	"\tn: 10":                       ":4: a tab indents this line",
	"  n:\u00a010\n  b: 1":          ":4: this line has a no-break space",
	"  n: 10\n```":                  ":5: this line is a Markdown fence",
	"  // small\n  n: 10":           ":4: a comment starts with #",
	"  n = 10\n  b: 1":              ":4: write name: value",
	"  n:10\n  b: 1":                ":4: write name: value",
	"  n: 10\n  gamma: 0,5":         "write decimals with a point",
	"  n: 10\n  gamma: [0,5, 0,25]": "may be one number or two",
	"  n: [1,000, 10,000]":          "1,000",
	"  n: [1,000]":                  "leading zero",
	"  n: 010":                      "leading zero",
	"  n: 10^5":                     "such as 1e5",
	"  n: 10\n  n: 20":              ":5: n is given twice",
	"  n: 10\ngrid: {}":             ":5: grid is given twice",
	"  n: 10\n---\nname: b":         "a second document",
	"  n: 10\nreplicate: 3":         `did you mean "replicates"?`,
	"  n: 10\ntimeout: 30":          "with its unit",
	"  n: 10\nreport: {kind: rates, best_over: x}": "not an axis",
	"  n: 10\ncommand: [no-such-program-here]":     "cannot run no-such-program-here",
	"  n: 10\n  d: 16777217":                       "16777216",
	"  n: {from: 1, to: 1e9, step: 1}":             "the limit is 20,000,000",
}

func TestMistakesAreRefusedWithTheirPlaceAndCause(t *testing.T) {
	for text, want := range mistakes {
		if _, err := expand(Source{Text: base + text}, ""); !usage.Is(err) || !strings.Contains(err.Error(), want) ||
			!strings.HasPrefix(err.Error(), "spec:") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func accepted(t *testing.T, source Source) {
	s, err := Load(source)
	if err == nil {
		// A grid may have millions of points that are all left out.
		_, err = s.Expand(&patience{t.Context(), 300}, func(p Resolved) error {
			_, err := value.ParseObject(p.Coordinates)
			return err
		})
	}
	if err != nil && !usage.Is(err) && !errors.Is(err, errEnough) {
		t.Errorf("the error names no place: %v", err)
	}
}

// patience is a context that ends after it was asked some number of times.
type patience struct {
	context.Context
	left int
}

func (p *patience) Err() error {
	if p.left--; p.left < 0 {
		return errEnough
	}
	return nil
}

func FuzzSpec(f *testing.F) {
	for text := range mistakes {
		f.Add(base + text)
	}
	f.Add(
		base + "  n: &a {from: 1, to: 9}\n  b: *a\nsample: {count: 3, method: halton}\nreport: [grid, {kind: rates, theory: " +
			"-r}]\nprecision: 0.1",
	)
	f.Fuzz(func(t *testing.T, text string) {
		if !strings.Contains(text, "/dev") && !strings.Contains(text, "/proc") { // a spec may name files to read
			accepted(t, Source{Text: text})
		}
	})
}

func FuzzWords(f *testing.F) {
	for _, word := range []string{"n=1,2", "b=[1, 2]", "γ={from: 1, to: 2, " +
		"count: 3}", `design="gaussian"`, "=", "n=1,000", "solver=sgd,exact", "replicates=2"} {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) { accepted(t, Source{Text: base + "  n: 10", Words: []string{word}}) })
}
