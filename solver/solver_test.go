package solver

import (
	"errors"
	"hash/crc32"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/sweep/sweep/internal/value"
)

// resolve does what the planner does, with values written as name=value words.
func resolve(s Solver, words string, more Values) (Task, error) {
	p := Point{Values: Values{}, Given: map[string]bool{}}
	for word := range strings.FieldsSeq(words) {
		name, text, _ := strings.Cut(word, "=")
		p.Values[name] = text
	}
	maps.Copy(p.Values, more)
	for _, param := range s.Describe().Params {
		var err error
		if v, given := p.Values[param.Name]; given {
			p.Given[param.Name] = true
			if p.Values[param.Name], err = param.Check(v); err != nil {
				return Task{}, err
			}
		} else if param.Default != nil {
			p.Values[param.Name] = param.Default
		}
	}
	return s.Resolve(p)
}

// solve returns a run's metrics together with its resolved parameters.
func solve(t *testing.T, s Solver, words string, more Values) Values {
	t.Helper()
	task, err := resolve(s, words, more)
	if err != nil {
		t.Fatalf("%s: %v", words, err)
	}
	if task.Params, err = value.ParseObject(value.JSON(map[string]any(task.Params))); err != nil {
		t.Fatal(err)
	}
	result, err := s.Solve(t.Context(), task, Run{})
	if err != nil || result.Diverged {
		t.Fatalf("%s: diverged %v, error %v", words, result.Diverged, err)
	}
	for name := range result.Metrics {
		if !slices.Contains(s.Describe().Metrics, name) {
			t.Fatalf("%s: metric %s is not declared", words, name)
		}
	}
	maps.Copy(result.Metrics, task.Params)
	return result.Metrics
}

// overSeeds takes seeds of its own for each setting, since points that share a seed share their luck.
func overSeeds(t *testing.T, s Solver, words string, more Values, metric string, seeds int) (mean, standardError float64) {
	t.Helper()
	var values []float64
	first := int64(crc32.ChecksumIEEE([]byte(words)))
	for seed := first; seed < first+int64(seeds); seed++ {
		values = append(values, solve(t, s, words+" seed="+value.JSON(seed), more).Float(metric))
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	return mean, deviation / math.Sqrt(float64(seeds))
}

func within(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.10g, want %.10g ± %.2g", what, got, want, tolerance)
	}
}

func TestStepsAreResolved(t *testing.T) {
	for words, want := range map[string]string{
		"n=1001":                                     `1 1001 501 0.2`,
		"n=1000 b=16 passes=2.5 tail=0.1 c=0.1":      `16 157 16 0.1`,
		"n=100000 r=1.5 schedule=minibatch":          `10000 10 5 0.2`,
		"n=100000 r=1.5 schedule=multipass":          `100000 10 5 0.2`,
		"n=100000 r=1.5 schedule=single":             `1 100000 50000 2e-05`,
		"n=30 schedule=minibatch sampling=fresh r=0": `5 6 3 0.2`,
		"n=10 schedule=minibatch sampling=fresh r=0": `3 4 2 0.2`,
		"n=26 schedule=minibatch sampling=fresh r=0": `5 6 3 0.2`,
		"n=5 schedule=minibatch sampling=fresh r=0":  `2 3 2 0.2`,
		"n=101 schedule=minibatch sampling=fresh":    `10 11 6 0.2`,
		"n=40 sampling=full T=7":                     `40 7 4 0.2`,
		"n=999999999999999999 b=1000000000":          `1000000000 1000000000 500000000 0.2`,
		"n=999999999999999999 b=2 tail=1":            `2 500000000000000000 500000000000000000 0.2`,
	} {
		task, err := resolve(sgd{}, "r=0 nu=1 d=1 "+words, nil)
		v := task.Params
		if got := strings.Trim(strings.ReplaceAll(value.JSON([]any{v["b"], v["T"], v["L"], v["gamma"]}), ",", " "), "[]"); err != nil ||
			got != want {
			t.Errorf("%s: b, T, L and gamma are %s, want %s (%v)", words, got, want, err)
		}
	}
}

func TestAScheduleMayRoundPastNFreshSamples(t *testing.T) {
	if v := solve(t, exact{}, "r=0 nu=0.5 n=100 schedule=minibatch", nil); v.Int("T") != 22 || v.Int("b") != 5 {
		t.Errorf("T is %v and b is %v", v["T"], v["b"])
	}
}

func TestImpossibleSettingsAreNamed(t *testing.T) {
	for _, c := range []struct {
		solver       Solver
		words, cause string
		skip         bool
	}{
		{sgd{}, "T=5 L=6", "L is larger than T", true},
		{sgd{}, "sampling=fresh T=101", "new data", true},
		{sgd{}, "sampling=fresh passes=2", "new data", true},
		{sgd{}, "schedule=single b=2", "schedule already sets b", false},
		{sgd{}, "gamma=0.1 c=0.1", "give only one", false},
		{sgd{}, "target=y", "needs a data file", false},
		{exact{}, "sampling=shuffle", "no sample is used twice", false},
		{exact{}, "schedule=multipass", "no sample is used twice", false},
		{exact{}, "passes=2", "no sample is used twice", false},
		{exact{}, "data=x.csv", "independent coordinates", false},
		{exact{}, "T=101", "new data", true},
		{descent{}, "loss=linear method=sgd T=5", "ogd alone", true},
		{descent{}, "loss=absolute", "needs data", false},
	} {
		_, err := resolve(c.solver, "r=0 nu=1 n=100 "+c.words, nil)
		if fault, ok := errors.AsType[*Error](err); !ok || fault.Skip != c.skip || !strings.Contains(fault.Reason, c.cause) {
			t.Errorf("%s: got %#v, want %q", c.words, err, c.cause)
		}
	}
}

func TestNotesSayWhereTheTheoremEnds(t *testing.T) {
	for words, want := range map[string]string{
		"r=0.5":                       "",
		"r=0.5 c=0.25":                "γκ² ≥ ¼: the step is larger than the theorem allows",
		"r=0.5 d=8":                   "(γL)^ν is near d, so truncation shows",
		"r=1 tail=1":                  "uniform averaging saturates for r above ½",
		"r=0.5 b=2000":                "",
		"r=0.5 b=2000 sampling=fresh": "whole batches of fresh samples take over 1.5 times n, so the risk is that of a larger n",
		"r=0.5 tail=1":                "",
		"r=0.5 decay=0.25":            "the step decays, but the theorem is for a constant step",
	} {
		if task, err := resolve(sgd{}, "nu=0.5 n=1000 "+words, nil); err != nil || strings.Join(task.Notes, "; ") != want {
			t.Errorf("%s: got %q, %v", words, task.Notes, err)
		}
	}
}
