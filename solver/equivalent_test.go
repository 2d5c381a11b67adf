package solver

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

func TestEquivalentMeetsTheReference(t *testing.T) {
	for _, r := range references(t, "equivalent_risk.csv") {
		tolerance := 1e-3
		if strings.Contains(r.words, "replacement") {
			tolerance = 0.02
		}
		within(t, r.words, solve(t, equivalent{}, r.words, nil).Float("excess_risk"), r.risk, tolerance*r.risk)
	}
}

func TestSketchesMeetTheReference(t *testing.T) {
	for _, r := range references(t, "sketch_risk.csv") {
		within(t, r.words, solve(t, equivalent{}, r.words+"sampling=fresh", nil).Float("excess_risk"), r.risk, 0.08*r.risk)
		for _, s := range []Solver{sgd{}, exact{}} {
			mean, standardError := overSeeds(t, s, r.words+"sampling=fresh", nil, "excess_risk", 200)
			within(t, r.words, mean, r.risk, 4*math.Hypot(standardError, r.standardError))
		}
	}
}

func TestExactOnSteepSpectra(t *testing.T) {
	for _, r := range references(t, "steep_risk.csv") {
		within(t, r.words, solve(t, exact{}, r.words, nil).Float("excess_risk"), r.risk, 2e-6*r.risk)
	}
	if task, _ := resolve(exact{}, "r=0 nu=0.2 d=1e9 n=1e5", nil); task.Form != "" {
		t.Error("a run that stays within the summed modes has a new identity")
	}
}

func TestEquivalentIsNearTheMeanOfSimulations(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return " " + words[random.IntN(len(words))] }
	worst, refused := 0.0, 0
	for range testkit.Effort(12, 150) {
		words := fmt.Sprintf("r=%.2f nu=%.2f n=%d", 1.3*random.Float64()-0.3, 0.25+0.75*random.Float64(), 100<<random.IntN(3))
		words += pick("d=64", "d=150", "d=256") + pick("noise=0", "noise=0.3", "noise=1")
		problem := pick("design=gaussian", "design=rademacher", "design=rademacher", "sketch=24", "sketch=48")
		var simulator Solver = sgd{}
		method := ""
		if random.IntN(4) == 0 {
			simulator, method = ridge{}, " method=ridge"
			words += pick("lambda=1e-6", "lambda=1e-3", "lambda=0.05")
		} else {
			words += pick("b=1", "b=1", "b=4", "sampling=full") + pick("T=30", "T=200", "T=1000") + pick("L=1", "tail=0.5", "tail=1")
			words += pick("c=0.05", "c=0.2", "c=0.45")
		}
		words += problem
		if _, err := resolve(equivalent{}, words+method, nil); err != nil {
			refused++
			continue
		}
		got := solve(t, equivalent{}, words+method, nil).Float("excess_risk")
		mean, standardError := overSeeds(t, simulator, words, nil, "excess_risk", 200)
		tolerance := 0.05
		if strings.Contains(problem, "sketch") {
			tolerance = 0.08
		}
		within(t, words, got, mean, tolerance*mean+3*standardError)
		worst = max(worst, (math.Abs(got-mean)-3*standardError)/mean)
	}
	t.Logf("%d refused; the worst error beyond three standard errors is %.3f", refused, worst)
}

func TestManyPassesHaveTheSlopeOfTheory(t *testing.T) {
	for _, r := range []float64{-0.3, 0.3} {
		risk := func(n float64) float64 {
			return solve(t, equivalent{}, "nu=0.6 d=1e18 schedule=multipass", Values{"r": r, "n": n}).Float("excess_risk")
		}
		within(t, "the slope", math.Log10(risk(1e14)/risk(1e12))/2, -(2*r+1)/(2*r+1.6), 0.01)
	}
}

func TestFormulasForThePowersGiveThePowers(t *testing.T) {
	const formulas = " spectrum=i^-2 signal=1/i^1.5"
	for s, words := range map[Solver]string{
		sgd{}: "n=500 d=100", ridge{}: "n=50 d=100 lambda=0.01", exact{}: "n=1e12 d=1e12 model_size=1e5", equivalent{}: "n=1e9 d=1e9",
	} {
		want := solve(t, s, words+" r=0.5 nu=0.5", nil).Float("excess_risk")
		within(t, words, solve(t, s, words+formulas, nil).Float("excess_risk"), want, 1e-5*want)
		if task, _ := resolve(s, words+formulas+" r=0.5 nu=0.5", nil); task.Theory.Slope != nil {
			t.Errorf("%s has a theory", words)
		}
	}
}

// Modes that are neither learnt nor hold any of the target change nothing.
func TestSpectraThatEndAreIntegratedLikeTheirSums(t *testing.T) {
	for _, spectrum := range []string{"exp(-i/20)", "exp(-i/3)", "i<=700?1/i:0"} {
		words := "r=0 n=1e9 gamma=0.01 spectrum=" + spectrum
		want := solve(t, exact{}, words+" d=2000", nil).Float("excess_risk")
		within(t, words, solve(t, exact{}, words+" d=1e12", nil).Float("excess_risk"), want, 1e-5*want)
	}
}

func TestAnnealAsAnExpression(t *testing.T) {
	for _, c := range []struct {
		solver                Solver
		words, named, formula string
	}{
		{sgd{}, "n=1000", "anneal=linear", "(T-t+1)/T"},
		{exact{}, "n=1e6", "anneal=wsd cooldown=0.001", "min(1,(T-t+1)/1000)"},
		{exact{}, "n=1e15", "anneal=wsd cooldown=1e-12", "min(1,(T-t+1)/1000)"},
		{exact{}, "n=1e6", "warmup=0.01", "min(1,t/1e4)"},
		{exact{}, "n=1e9", "decay=0.5", "t^-0.5"},
	} {
		words := c.words + " r=0.5 nu=0.5 d=64 L=1 "
		want := solve(t, c.solver, words+c.named, nil).Float("excess_risk")
		within(t, c.formula, solve(t, c.solver, words+"anneal="+c.formula, nil).Float("excess_risk"), want, 1e-5*want)
	}
}

// The figures are from the recursion, taken step by step.
func TestExactSeesShortBurstsOfSteps(t *testing.T) {
	for anneal, want := range map[string]float64{"mod(t,1000)<10?1:0.01": 1.0866e-3, "(t>150000&&t<150020)?5:0.01": 1.1346e-3} {
		got := solve(t, exact{}, "r=0.5 nu=0.5 d=10 gamma=0.1 n=2e5 anneal="+anneal, nil)
		within(t, anneal, got.Float("excess_risk"), want, 1e-7)
	}
}

func TestProblemsAndMethodsThatAreRefused(t *testing.T) {
	for _, c := range []struct {
		solver      Solver
		words, want string
	}{
		{sgd{}, "spectrum=1-i/10", "at i = 11"},
		{exact{}, "spectrum=1/log(i)", "at i = 1,"},
		{exact{}, "spectrum=exp(i/50) d=1e4", "add up to"},
		{exact{}, "spectrum=1/j", `unknown name "j"`},
		{sgd{}, "sketch=1e4 d=1e6", "passes the limit"},
		{sgd{}, "anneal=1-t/10", "at t = 1"},
		{sgd{}, "anneal=cosin", "cosine"},
		{equivalent{}, "momentum=0.9", "does not cover momentum"},
		{equivalent{}, "n=40", "over 5% off"},
		{equivalent{}, "method=ridge lambda=0 d=1001", "over 5% off"},
	} {
		_, err := resolve(c.solver, "r=0 nu=0.5 n=1000 "+c.words, nil)
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: %v", c.words, err)
		}
	}
}
