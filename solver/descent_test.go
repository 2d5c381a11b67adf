package solver

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func dataFile(t *testing.T, text string) Values {
	path := filepath.Join(t.TempDir(), "data.csv")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Values{"data": path, "target": "y"}
}

func TestRegretNeverPassesItsBound(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		text := "a,b,y\n1,0,0\n0,1,1\n"
		drift := rng.NormFloat64()
		for i := range rng.IntN(60) {
			a := rng.NormFloat64()
			text += fmt.Sprintf("%.3f,%.3f,%d\n", a, math.Exp(rng.NormFloat64()),
				map[bool]int{true: 1}[a*drift+math.Sin(float64(i)/9)+rng.NormFloat64() > 0])
		}
		words := fmt.Sprintf("method=ogd loss=%s radius=%.3f T=%d standardize=%v",
			[]string{"squared", "absolute", "logistic"}[rng.IntN(3)], math.Exp(3*rng.Float64()-1.5), 1+rng.IntN(200), rng.IntN(2) == 0)
		got := solve(t, descent{}, words, dataFile(t, text))
		bound := got.Float("radius") * got.Float("G") * math.Sqrt(got.Float("T"))
		if !(got.Float("regret")+got.Float("optimum_gap") <= bound*(1+1e-9)) || got.Float("optimum_gap") > 1e-6*bound {
			t.Errorf("%s: %v on\n%s", words, got, text)
		}
		within(t, "the stored bound", got.Float("bound"), bound, 1e-12*bound)
	}
}

func TestRegretIsNegativeWhenTheTargetMoves(t *testing.T) {
	file := dataFile(t, "x,y\n"+strings.Repeat("1,1\n", 200)+strings.Repeat("1,-1\n", 200))
	if regret := solve(t, descent{}, "method=ogd standardize=false", file).Float("regret"); regret > -100 {
		t.Errorf("regret is %v", regret)
	}
}

func TestLinearLossesMakeTheBoundTight(t *testing.T) {
	short, _ := overSeeds(t, descent{}, "method=ogd loss=linear T=100", nil, "regret", 1500)
	long, standardError := overSeeds(t, descent{}, "method=ogd loss=linear T=2500", nil, "regret", 1500)
	within(t, "regret over its bound", long/50, math.Sqrt(2/math.Pi), 4*standardError/50)
	within(t, "the slope", math.Log(long/short)/math.Log(25), 0.5, 0.02)
}

func TestBoundSurvivesNoiseAndQuantisation(t *testing.T) {
	const sample = "data=../examples/sample.csv target=y loss=absolute T=3000 "
	for _, words := range []string{"", "b=8", "method=gd", "gradient_noise=5", "quantize=1", "project=false", "features=16"} {
		one := solve(t, descent{}, sample+words, nil)
		if mean, _ := overSeeds(t, descent{}, sample+words, nil, "suboptimality", 3); !(mean > 0 && mean < one.Float("bound")) {
			t.Errorf("%s: %v against a bound of %v", words, mean, one["bound"])
		}
		within(t, "gradient evaluations", one.Float("gradient_evaluations"), 3000*one.Float("b"), 0)
	}
}

func TestEpsilonSetsTheSteps(t *testing.T) {
	got := solve(t, descent{}, "data=../examples/sample.csv target=y loss=absolute radius=2 epsilon=0.5", nil)
	within(t, "T", got.Float("T"), math.Ceil(math.Pow(2*got.Float("G")/0.5, 2)), 0)
}
