package solver

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sweep/sweep/internal/testkit"
	"github.com/sweep/sweep/internal/value"
)

func TestExactMeetsTheReferenceForMethodsAndLongRuns(t *testing.T) {
	for name, tolerance := range map[string]float64{"methods_risk.csv": 1e-6, "long_risk.csv": 1e-4} {
		worst := 0.0
		for _, r := range references(t, name) {
			got := solve(t, exact{}, r.words, nil).Float("excess_risk")
			within(t, r.words, got, r.risk, tolerance*r.risk)
			worst = max(worst, math.Abs(got/r.risk-1))
		}
		t.Logf("%s: the worst error is %.1e", name, worst)
	}
}

func TestMeanOfRidgeMeetsTheReference(t *testing.T) {
	for _, r := range references(t, "ridge_risk.csv") {
		mean, standardError := overSeeds(t, ridge{}, r.words, nil, "excess_risk", map[bool]int{true: 30, false: 1000}[testing.Short()])
		within(t, r.words, mean, r.risk, 4*math.Hypot(standardError, r.standardError))
	}
}

func slope(x1, y1, x2, y2 float64) float64 { return math.Log(y2/y1) / math.Log(x2/x1) }

func TestAnnealingFigures(t *testing.T) {
	for anneal, want := range map[string]float64{"none": -0.694, "linear": -0.799, "cosine": -0.799, "wsd": -0.794, "halving": -0.710} {
		at := func(steps float64) (n, risk float64) {
			n = math.Floor(math.Pow(steps, 2.5))
			return n, solve(t, exact{}, "r=0.5 nu=0.5 d=1e6 schedule=minibatch L=1 anneal="+anneal, Values{"n": n}).Float("excess_risk")
		}
		n1, risk1 := at(4000)
		n2, risk2 := at(16000)
		within(t, anneal, slope(n1, risk1, n2, risk2), want, 0.002)
	}
}

func TestManyPassesBeatOneOnAHardProblem(t *testing.T) {
	testkit.Long(t)
	const problem = "r=-0.35 nu=0.25 d=512"
	onePass := func(n float64) float64 { return solve(t, exact{}, problem, Values{"n": n}).Float("excess_risk") }
	manyPasses := func(n float64) float64 {
		mean, _ := overSeeds(t, sgd{}, problem, Values{"n": n, "T": math.Ceil(math.Pow(n, 1/0.55))}, "excess_risk", 48)
		return mean
	}
	// The limits are −(2r+1) and −(2r+1)/(2r+1+ν).
	within(t, "one pass", slope(200, onePass(200), 2000, onePass(2000)), -0.3, 0.05)
	within(t, "many passes", slope(200, manyPasses(200), 2000, manyPasses(2000)), -0.3/0.55, 0.05)
}

func TestModelSizeFigures(t *testing.T) {
	best := func(budget float64) (size, risk float64) {
		risk = math.Inf(1)
		for m := 2.0; m < 200; m = math.Ceil(1.08 * m) {
			steps := math.Round(budget / m)
			if got := solve(t, exact{}, "r=0 nu=0.5 d=2e5 noise=0 gamma=0.1",
				Values{"model_size": m, "n": steps}).Float("excess_risk"); got < risk {
				size, risk = m, got
			}
		}
		return size, risk
	}
	size1, risk1 := best(1e4)
	size2, risk2 := best(1e6)
	within(t, "the risk's slope", slope(1e4, risk1, 1e6, risk2), -0.667, 0.01)
	within(t, "the size's slope", slope(1e4, size1, 1e6, size2), 1./3, 0.03)
}

func TestMethodsAtTheirDefaultsAreNoPartOfARun(t *testing.T) {
	plain, _ := resolve(sgd{}, "r=0 nu=1 n=10 d=8", nil)
	spelt, err := resolve(sgd{}, "r=0 nu=1 n=10 d=8 anneal=none warmup=0 momentum=0 nesterov=false weight_decay=0 model_size=8", nil)
	if err != nil || value.JSON(map[string]any(plain.Params)) != value.JSON(map[string]any(spelt.Params)) {
		t.Errorf("got %v, %v", spelt.Params, err)
	}
}

func TestMethodsThatMeanNothingAreRefused(t *testing.T) {
	for words, want := range map[string]string{
		"ema=0.999": "ema: 1000", "ema=10 tail=1": "only one", "momentum=1": "[0, 1)",
		"nesterov=true": "needs a momentum", "warmup=500": "share of the steps",
		"anneal=linear cooldown=0.3": "needs anneal: wsd", "r=-0.5": "(-0.5, ∞)", "model_size=2000": "larger than d",
		"r=-0.4 schedule=single": "one pass is too few",
	} {
		if _, err := resolve(sgd{}, "r=0 nu=0.25 n=10 "+words, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", words, err)
		}
	}
}

// Full batches with weight decay converge to the ridge solution, and without it to that of least norm.
func TestRidgeIsTheLimitOfDescentOnTheSameSamples(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	if err := os.WriteFile(path, []byte("a,b,twin,y\n1,0,1,2\n2,1,2,3\n0,3,0,1\n4,1,4,9\n3,3,3,4\n1,1,1,0\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		words string
		more  Values
	}{{"r=0.5 nu=1 d=6 n=40 seed=3", nil}, {"r=0.5 nu=1 d=60 n=9 " +
		"design=gaussian", nil}, {"target=y n=20", Values{"data": path}}, {"target=y n=2", Values{"data": path}}} {
		for _, lambda := range []string{"0.05", "0"} {
			want := solve(t, sgd{}, c.words+" sampling=full gamma=0.1 momentum=0.9 T=20000 L=1 weight_decay="+lambda,
				c.more).Float("excess_risk")
			within(t, c.words+" "+lambda, solve(t, ridge{}, c.words+" lambda="+lambda, c.more).Float("excess_risk"), want, 1e-7*want)
		}
	}
}

// BenchmarkMethods reports ratios of costs, each from the quickest of several runs.
func BenchmarkMethods(b *testing.B) {
	seconds := func(s Solver, words string) float64 {
		least := math.Inf(1)
		for range 7 {
			task, err := resolve(s, "r=0.5 nu=0.5 "+words, nil)
			start := time.Now()
			_, failure := s.Solve(b.Context(), task, Run{})
			if err := errors.Join(err, failure); err != nil {
				b.Fatal(err)
			}
			least = min(least, time.Since(start).Seconds())
		}
		return least
	}
	for b.Loop() {
		plain := seconds(sgd{}, "n=1e6")
		b.ReportMetric(seconds(sgd{}, "n=1e6 anneal=cosine")/plain, "cosine/plain")
		b.ReportMetric(seconds(sgd{}, "n=1e6 anneal=linear")/plain, "linear/plain")
		b.ReportMetric(seconds(sgd{}, "n=1e6 c=0.02 momentum=0.9")/plain, "momentum/plain")
		const long = "d=1e9 schedule=single n="
		longest := seconds(exact{}, long+"1e18")
		b.ReportMetric(longest/seconds(exact{}, long+"1e8"), "T1e18/T1e8")
		b.ReportMetric(longest/seconds(exact{}, long+"1e6"), "T1e18/stepped1e6")
	}
}
