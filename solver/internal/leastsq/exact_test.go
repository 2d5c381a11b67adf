package leastsq

import (
	"math"
	"testing"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// The risk is quadratic in the noise, so noise of ±σ has the same expectation as normal noise.
func TestRecursionMeetsEnumeration(t *testing.T) {
	for _, c := range []*Config{
		{R: 0.5, Nu: 0.5, Noise: 0.8, D: 3, B: 1, T: 4, L: 3, Gamma: 0.3, Checkpoints: 4},
		{R: 0, Nu: 1, Noise: 0.5, D: 2, B: 2, T: 2, L: 2, Gamma: 0.6, Checkpoints: 2},
		{R: 1, Nu: 0.7, Noise: 1, D: 2, B: 1, T: 5, L: 4, Gamma: 0.5, Decay: 0.5, Checkpoints: 5},
	} {
		c.N = c.B * c.T
		patterns := 1 << (c.N * (c.D + 1))
		want := make([]Checkpoint, c.T)
		for pattern := range patterns {
			sign := func() float64 {
				bit := pattern & 1
				pattern >>= 1
				return float64(1 - 2*bit)
			}
			for i, at := range textbook(c, func() (z []float64, noise float64) {
				for range c.D {
					z = append(z, sign())
				}
				return z, c.Noise * sign()
			}) {
				want[i].ExcessRisk += at.ExcessRisk / float64(patterns)
				want[i].LastRisk += at.LastRisk / float64(patterns)
			}
		}
		for _, set := range kernel.Available() {
			got, err := Expect(t.Context(), c, set)
			if err != nil || len(got.Curve) < 2 {
				t.Fatal(got, err)
			}
			for _, at := range got.Curve {
				if w := want[at.Step-1]; !near(at.ExcessRisk, w.ExcessRisk, 1e-11) || !near(at.LastRisk, w.LastRisk, 1e-11) {
					t.Errorf("%s %+v: got %+v, want %+v", set.Name, c, at, w)
				}
			}
		}
	}
}

func TestTermsOfTheTheoremMeetTheirSums(t *testing.T) {
	for d, tolerance := range map[int64]float64{300: 1e-11, 20_000: 1e-5} {
		c := &Config{R: 0.25, Nu: 0.75, Noise: 1, D: d, N: 800, B: 4, T: 200, L: 60, Gamma: 0.07}
		sigma, optimum := textbookProblem(c)
		want := map[string]float64{}
		horizon := c.Gamma * float64(c.L)
		for i, s := range sigma {
			mean := 0.0
			for step := c.T - c.L + 1; step <= c.T; step++ {
				mean += math.Pow(1-c.Gamma*s, float64(step)) / float64(c.L)
			}
			want["effective_dimension"] += s / (s + 1/horizon)
			want["bound_approx"] += s * optimum[i] * optimum[i] * mean * mean / 2
			want["bound_batch"] += c.Gamma * math.Pow(s, c.Nu) / (float64(c.B) * math.Pow(horizon, 1-c.Nu))
		}
		want["bound_sample"] = want["effective_dimension"] / float64(c.N)
		got, _ := Expect(t.Context(), c, kernel.Available()[0])
		for name, x := range want {
			if !near(got.Metrics[name], x, tolerance) {
				t.Errorf("d %d: %s is %v, want %v", d, name, got.Metrics[name], x)
			}
		}
	}
}

func TestPowerSum(t *testing.T) {
	for _, s := range []float64{1, 1.001, 4.0 / 3, 2, 25} {
		want := 0.0
		for i := 50_000.0; i >= 1; i-- {
			want += math.Pow(i, -s)
		}
		if got := PowerSum(s, 50_000); !near(got, want, 1e-13) {
			t.Errorf("s %v: got %v, want %v", s, got, want)
		}
	}
}

func TestDecayingTermsStayNormalNumbers(t *testing.T) {
	c := &Config{R: 2, Nu: 0.02, D: 40, N: 1e5, B: 1, T: 1e5, L: 10, Gamma: 0.5}
	e := newExpectation(c, kernel.Available()[0])
	e.advanceAt(c.Gamma, c.T, nil)
	for i, p := range e.p[:c.D] {
		if p < 0x1p-1022 {
			t.Errorf("mode %d has sunk to %v", i+1, p)
		}
	}
}
