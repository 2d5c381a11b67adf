package leastsq

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/numeric/kernel"
)

func near(got, want, relative float64) bool { return math.Abs(got-want) <= relative*math.Abs(want) }

func boxMuller(a, b uint64) (float64, float64) {
	unit := func(word uint64) float64 { return float64(word>>12) / (1 << 52) }
	radius := math.Sqrt(-2 * math.Log(1-unit(a)))
	angle := (unit(b) - 0.5) * math.Pi
	return radius * math.Cos(angle) * float64(1-2*int(b&1)), radius * math.Sin(angle)
}

// sampleAt writes out sample j from the definition of the streams, with no kernel.
func sampleAt(c *Config, j uint64) (z []float64, noise float64) {
	key := word(streamKey(c.Seed, purposeSamples), j)
	noise, _ = boxMuller(word(key, 1), word(key, 2))
	for i := range uint64(c.D) {
		if c.Gaussian {
			even, odd := boxMuller(word(key, 3+i&^1), word(key, 4+i&^1))
			z = append(z, []float64{even, odd}[i%2])
		} else {
			z = append(z, float64(1-2*int(word(key, 3+i/64)>>(i%64)&1)))
		}
	}
	return z, c.Noise * noise
}

func textbookProblem(c *Config) (sigma, optimum []float64) {
	for i := 1.0; i <= float64(c.D); i++ {
		s := math.Pow(i, -1/c.Nu)
		sigma = append(sigma, s)
		optimum = append(optimum, math.Pow(s, c.R)/math.Sqrt(i))
	}
	return sigma, optimum
}

// textbook runs SGD as it is printed, and returns the risks of the tail mean and of the iterate after every step.
func textbook(c *Config, next func() (z []float64, noise float64)) (curve []Checkpoint) {
	sigma, optimum := textbookProblem(c)
	risk := func(iterates [][]float64) (sum float64) {
		for i := range sigma {
			gap := -optimum[i]
			for _, w := range iterates {
				gap += w[i] / float64(len(iterates))
			}
			sum += sigma[i] * gap * gap / 2
		}
		return sum
	}
	iterates := [][]float64{make([]float64, c.D)}
	velocity := make([]float64, c.D)
	average := make([]float64, c.D)
	for t := int64(1); t <= c.T; t++ {
		w := slices.Clone(iterates[t-1])
		gradient := make([]float64, c.D)
		for range c.B {
			z, y := next()
			prediction := 0.0
			for i := range z {
				y += optimum[i] * math.Sqrt(sigma[i]) * z[i]
				prediction += w[i] * math.Sqrt(sigma[i]) * z[i]
			}
			for i := range c.learnt() {
				gradient[i] += (prediction - y) * math.Sqrt(sigma[i]) * z[i] / float64(c.B)
			}
		}
		for i, g := range gradient {
			g += c.WeightDecay * w[i]
			velocity[i] = c.Momentum*velocity[i] + g
			if c.Nesterov {
				w[i] -= textbookStep(c, t) * (g + c.Momentum*velocity[i])
			} else {
				w[i] -= textbookStep(c, t) * velocity[i]
			}
			average[i] += (w[i] - average[i]) / max(1, c.EMA)
		}
		iterates = append(iterates, w)
		mean := iterates[t+1-(t*c.L+c.T-1)/c.T:]
		if c.EMA > 0 {
			mean = [][]float64{average}
		}
		curve = append(curve, Checkpoint{t, risk(mean), risk(iterates[t:])})
	}
	return curve
}

func textbookStep(c *Config, t int64) float64 {
	warm := int64(math.Ceil(c.Warmup*float64(c.T) - 1e-9))
	u := float64(max(0, t-1-warm)) / float64(c.T-warm)
	halvings := max(0, t-1-warm) * int64(bits.Len64(uint64(c.T-1))) / (c.T - warm)
	shape := map[string]float64{
		"": 1, "linear": 1 - u, "cosine": (1 + math.Cos(math.Pi*u)) / 2, "wsd": min(1, (1-u)/c.Cooldown),
		"halving": math.Pow(2, -float64(halvings)),
	}[c.Anneal]
	return c.Gamma * math.Pow(float64(t), -c.Decay) * min(1, float64(t)/float64(warm)) * shape
}

func TestEveryMethodMeetsTheTextbookLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	maybe := func(x float64) float64 { return x * float64(random.IntN(2)) }
	for range 300 {
		c := &Config{
			R: maybe(0.6) - 0.3, Nu: 0.8, Noise: maybe(0.7), D: 1 + random.Int64N(140), Gaussian: random.IntN(2) == 0, N: 50,
			B: []int64{1, 1, 7, 300}[random.IntN(4)], T: 40, L: 1 + random.Int64N(40), Gamma: 0.02, Decay: maybe(0.2),
			Sampling: "replacement", Checkpoints: random.IntN(6),
			Method: Method{
				Anneal: []string{"", "linear", "cosine", "wsd", "halving"}[random.IntN(5)], Warmup: maybe(0.15), Cooldown: 0.3,
				Momentum: maybe(0.8), Nesterov: random.IntN(2) == 0, WeightDecay: maybe(0.1), EMA: maybe(7.5),
			},
		}
		c.ModelSize = int64(maybe(float64(random.Int64N(c.D))))
		if c.B == 1 {
			c.T = 300
		}
		if c.EMA > 0 {
			c.L = c.T
		}
		meetTextbook(t, c)
	}
}

func TestRidgeMeetsTheTextbookFormula(t *testing.T) {
	for _, shape := range [][2]int64{{5000, 70}, {300, 5}, {71, 70}, {30, 70}, {4, 3}, {3, 3}, {1, 1}} {
		for _, gaussian := range []bool{false, true} {
			c := Config{R: 0.25, Nu: 0.8, Noise: 0.7, N: shape[0], D: shape[1], Gaussian: gaussian, Seed: 5}
			sigma, optimum := textbookProblem(&c)
			x := mat.NewDense(int(c.N), int(c.D), nil)
			y := mat.NewVecDense(int(c.N), nil)
			for j := range int(c.N) {
				z, label := sampleAt(&c, uint64(j))
				for i := range z {
					x.Set(j, i, math.Sqrt(sigma[i])*z[i])
					label += optimum[i] * x.At(j, i)
				}
				y.SetVec(j, label)
			}
			var svd mat.SVD
			var u, v mat.Dense
			svd.Factorize(x, mat.SVDThin)
			svd.UTo(&u)
			svd.VTo(&v)
			for _, lambda := range []float64{0.3, 1e-4, 1e-11, 0} {
				var along, w mat.VecDense
				along.MulVec(u.T(), y)
				for k, s := range svd.Values(nil) {
					along.SetVec(k, along.AtVec(k)*s/(s*s+float64(c.N)*lambda))
					if s < 1e-10 {
						along.SetVec(k, 0)
					}
				}
				w.MulVec(&v, &along)
				want := 0.0
				for i := range sigma {
					want += sigma[i] * math.Pow(w.AtVec(i)-optimum[i], 2) / 2
				}
				for _, set := range kernel.Available() {
					r, err := NewRidge(t.Context(), c, set)
					if err != nil {
						t.Fatal(err)
					}
					if got, err := r.Risk(lambda); err != nil || !near(got, want, 1e-4*math.Pow(1e-5, min(1, lambda*1e4))) {
						t.Errorf("%s, %v, gaussian %v, λ = %v: got %v, want %v; %v", set.Name, shape, gaussian, lambda, got, want, err)
					}
				}
			}
		}
	}
}

func meetTextbook(t *testing.T, c *Config) {
	t.Helper()
	sets := kernel.Available()
	order := newOrder(c, sets[len(sets)-1])
	index := make([]uint64, 1, kernel.HashGroup)
	want := textbook(c, func() ([]float64, float64) {
		order.next(index)
		return sampleAt(c, index[0])
	})
	for _, set := range sets {
		got, err := Simulate(t.Context(), c, set)
		if err != nil || len(got.Curve) != min(c.Checkpoints, len(LogSteps(c.T, c.Checkpoints))) {
			t.Fatalf("%s %+v: %v, %v", set.Name, c, got, err)
		}
		for _, at := range append(got.Curve, Checkpoint{c.T, got.Metrics["excess_risk"], got.Metrics["last_risk"]}) {
			if w := want[at.Step-1]; !near(at.ExcessRisk, w.ExcessRisk, 1e-10) || !near(at.LastRisk, w.LastRisk, 1e-10) {
				t.Fatalf("%s %+v: got %+v, want %+v", set.Name, c, at, w)
			}
		}
	}
}

func TestEveryKernelMeetsTheTextbookLoop(t *testing.T) {
	samplings := []string{"replacement", "shuffle", "fresh"}
	for d := int64(1); d <= 131; d++ {
		for i, shape := range []struct{ b, steps int64 }{{1, 75}, {2 + d%17, 11}, {300, 3}} {
			for _, gaussian := range []bool{false, true} {
				c := &Config{
					R: 0.25, Nu: 0.8, Noise: 0.7, D: d, Gaussian: gaussian, N: 50, B: shape.b, T: shape.steps, L: 1 + d%shape.steps,
					Gamma: 0.05, Decay: 0.3 * float64(d%2), Sampling: samplings[(int(d)+i)%3], Seed: d, Checkpoints: int(d % 5),
				}
				if d == 131 {
					c.D = 5000
				}
				meetTextbook(t, c)
			}
		}
	}
}

func TestLongRunsAndFullBatchesMeetTheTextbookLoop(t *testing.T) {
	for _, d := range []int64{64, 200} {
		meetTextbook(t, &Config{R: 1, Nu: 0.5, Noise: 1, D: d, N: 400, B: 1, T: 701, L: 350, Gamma: 0.1, Sampling: "replacement", Seed: -3})
		meetTextbook(t, &Config{Nu: 1, D: d, N: 37, B: 37, T: 20, L: 20, Gamma: 0.5, Sampling: "full", Seed: 2, Checkpoints: 20})
	}
}

func TestSteppingAllocatesNothing(t *testing.T) {
	for _, gaussian := range []bool{false, true} {
		for i, b := range []int64{1, 16, 1000, 1, 16, 1} {
			c := &Config{
				Nu:       0.5,
				Noise:    1,
				D:        100,
				Gaussian: gaussian,
				N:        1000,
				B:        b,
				T:        1e6,
				L:        1e6,
				Gamma:    0.01,
				Sampling: "shuffle",
				Lockstep: i == 5,
			}
			if i == 3 || i == 4 {
				c.Method = Method{Anneal: "cosine", Momentum: 0.5, WeightDecay: 0.1, EMA: 10}
			}
			ctx := t.Context()
			s, _ := newSimulation(ctx, []resumed{{Run: Run{Config: c, Ctx: ctx}}}, kernel.Available()[0])
			if n := testing.AllocsPerRun(3, func() { s.advance(ctx) }); n != 0 {
				t.Errorf("gaussian %v, b %d: %v allocations", gaussian, b, n)
			}
		}
	}
}

func TestDivergenceAndCancellation(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, solve := range map[string]func(context.Context, *Config, *kernel.Set) (Outcome, error){"sgd": Simulate, "exact": Expect} {
		c := &Config{Nu: 0.5, Noise: 1, D: 10, N: 1e15, B: 1, T: 1e15, L: 5, Gamma: 5, Sampling: "fresh"}
		if got, err := solve(t.Context(), c, kernel.Available()[0]); err != nil || !got.Diverged || got.Metrics != nil {
			t.Errorf("%s with a huge step: %+v, %v", name, got, err)
		}
		c.Gamma = 0.01
		if _, err := solve(cancelled, c, kernel.Available()[0]); !errors.Is(err, context.Canceled) {
			t.Errorf("%s after cancelling: %v", name, err)
		}
	}
}

func BenchmarkSimulate(b *testing.B) {
	for _, set := range kernel.Available() {
		for _, d := range []int64{64, 256, 1024, 16384} {
			for _, batch := range []int64{1, 16, 256} {
				b.Run(fmt.Sprintf("%s/d=%d/b=%d", set.Name, d, batch), func(b *testing.B) {
					n := 1 << 27 / d
					c := &Config{
						R:        0.5,
						Nu:       0.5,
						Noise:    1,
						D:        d,
						N:        n,
						B:        batch,
						T:        n / batch,
						L:        n / batch / 2,
						Gamma:    0.05,
						Sampling: "replacement",
					}
					for b.Loop() {
						_, _ = Simulate(b.Context(), c, set)
					}
					b.ReportMetric(float64(b.Elapsed())/float64(int64(b.N)*n), "ns/sample")
				})
			}
		}
	}
}

func BenchmarkDataRows(b *testing.B) {
	for _, shape := range [][2]int{{2000, 20}, {1e6, 20}, {1e5, 200}, {2e4, 1024}} {
		rows, width := shape[0], shape[1]
		data := &dataset.Set{Rows: rows, Dim: width, Stride: width, X: kernel.Aligned[float64](rows * width), Y: make([]float64, rows)}
		for i := range data.X {
			data.X[i] = float64(kernel.Mix(uint64(i))%3) - 1
			data.Y[i/width] = float64(i % 5)
		}
		data.Spectrum = func(context.Context) (*dataset.Spectrum, error) { return &dataset.Spectrum{}, nil }
		for _, batch := range []int64{1, 16} {
			b.Run(fmt.Sprintf("%dx%d/b=%d", rows, width, batch), func(b *testing.B) {
				n := int64(2e7 / width)
				c := &Config{
					Data:      data,
					WholeFile: true,
					N:         int64(rows),
					B:         batch,
					T:         n / batch,
					L:         n / batch / 2,
					Gamma:     1e-4,
					Sampling:  "replacement",
				}
				for b.Loop() {
					_, _ = Simulate(b.Context(), c, kernel.Available()[0])
				}
				b.ReportMetric(float64(b.Elapsed())/float64(int64(b.N)*n), "ns/sample")
			})
		}
	}
}
