package leastsq

import (
	"math"
	"math/rand/v2"
	"testing"
)

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func drawMethod(rng *rand.Rand, c *Config) {
	c.Method = Method{
		Anneal: pick(rng, "", "", "linear", "cosine", "wsd", "halving"), Warmup: pick(rng, 0, 0, 0.1), Cooldown: 0.2,
		Momentum: pick(rng, 0, 0, 0.5, 0.9), WeightDecay: pick(rng, 0, 0, 1e-3), ModelSize: pick(rng, 0, 0, (c.D+2)/3),
	}
	c.Nesterov = c.Momentum > 0 && rng.IntN(2) == 0
	c.Gamma *= 1 - c.Momentum
	if rng.IntN(4) == 0 {
		c.EMA = math.Ceil(float64(c.T) * pick(rng, 0.001, 0.1))
		c.L = c.T
	}
}

func drawLongRun(rng *rand.Rand) *Config {
	c := &Config{
		R: pick(rng, -0.3, 0, 0.5, 2), Nu: pick(rng, 0.25, 0.5, 1), Noise: pick(rng, 0, 1e-3, 1), D: pick[int64](rng, 2, 9, 24),
		Gaussian: rng.IntN(2) == 0, B: pick[int64](rng, 1, 64), T: pick[int64](rng, 3000, 20_000),
		Decay: pick(rng, 0, 0, 0.3), Checkpoints: pick(rng, 0, 5),
	}
	c.N = c.B * c.T
	c.L = pick(rng, 1, 100, c.T/2, c.T)
	c.Gamma = pick(rng, 0.002, 0.1, 0.5) / PowerSum(1/c.Nu, c.D)
	drawMethod(rng, c)
	return c
}

func integrate(t *testing.T, c *Config, a accuracy) Outcome {
	in := newExactIntegrator(c)
	in.accuracy = a
	outcome, err := c.run(t.Context(), in, windowParts*len(in.modes), c.T)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

var singleSteps = accuracy{inPiece: 1, shortest: math.Inf(1)}

func TestStretchesEqualSingleSteps(t *testing.T) {
	rng, worst := rand.New(rand.NewPCG(1, 1)), 0.0
	draws := 120
	if testing.Short() {
		draws = 10
	}
	for range draws {
		c := drawLongRun(rng)
		got := integrate(t, c, fine)
		want := integrate(t, c, singleSteps)
		for _, name := range []string{"excess_risk", "last_risk"} {
			off := math.Abs(got.Metrics[name]-want.Metrics[name]) / (want.Metrics[name] + 100*resolution)
			worst = max(worst, off)
			if !(off < 5e-7) || got.Diverged {
				t.Errorf("%+v: %s is %v, and %v step by step", c, name, got.Metrics[name], want.Metrics[name])
			}
		}
	}
	t.Logf("the largest relative error is %.1e", worst)
}

func TestAStepThatWarmsUpPastStabilityDiverges(t *testing.T) {
	for _, c := range []Config{
		{Nu: 0.5, D: 100, B: 1, Noise: 1, Gamma: 3},
		{Nu: 0.5, D: 100, B: 1, Noise: 0, Gamma: 1.5, Gaussian: true},
		{Nu: 0.5, D: 100, B: 1000, Noise: 1, Gamma: 2.5},
	} {
		c.T = 1e12
		c.L = 1
		c.Warmup = 0.9
		if got := integrate(t, &c, fine); !got.Diverged {
			t.Errorf("%+v gives %v", c, got.Metrics)
		}
	}
}

func TestEstimateIsCloseToTheExactRisk(t *testing.T) {
	rng, worst := rand.New(rand.NewPCG(2, 2)), 0.0
	for range 20 {
		c := &Config{
			R:     pick(rng, -0.3, 0, 1),
			Nu:    pick(rng, 0.25, 0.5, 0.9),
			Noise: 1,
			D:     pick[int64](rng, 300, 1e9),
			B:     4,
			T:     pick[int64](rng, 50, 1e5, 1e11),
			Gamma: 0.02,
		}
		c.L = pick(rng, 1, c.T/2, c.T)
		drawMethod(rng, c)
		got := c.Estimate(Size{B: 4, T: float64(c.T), L: float64(c.L), D: float64(c.D), ModelSize: float64(c.ModelSize)})
		off := math.Abs(got/integrate(t, c, fine).Metrics["excess_risk"] - 1)
		worst = max(worst, off)
		if !(off < 5e-3) {
			t.Errorf("%+v: the estimate is off by %.2g", c, off)
		}
	}
	t.Logf("the largest relative error is %.1e", worst)
}

func BenchmarkEstimate(b *testing.B) {
	c := &Config{R: 0.5, Nu: 0.5, Noise: 1, Gamma: 0.1}
	for b.Loop() {
		c.Estimate(Size{B: 1e9, T: 1e6, L: 5e5, D: math.Inf(1)})
	}
}

func BenchmarkLongRun(b *testing.B) {
	c := &Config{R: 0.5, Nu: 0.5, Noise: 1, Gamma: 1e-11, D: 1e9, B: 1, T: 1e18, L: 5e17, N: 1e18}
	for b.Loop() {
		_, _ = Expect(b.Context(), c, nil)
	}
}
