package leastsq

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// Simulate runs SGD once.
func Simulate(ctx context.Context, c *Config, kernels *kernel.Set) (outcome Outcome, err error) {
	SimulateTogether(ctx, []Run{{Config: c, Ctx: ctx, Done: func(o Outcome, failure error) { outcome, err = o, failure }}}, kernels)
	return outcome, err
}

func together(t testing.TB, configs []*Config, set *kernel.Set) []Outcome {
	outcomes := make([]Outcome, len(configs))
	runs := make([]Run, len(configs))
	for i, c := range configs {
		runs[i] = Run{Config: c, Ctx: t.Context(), Done: func(o Outcome, err error) {
			if err != nil || outcomes[i].Metrics != nil || outcomes[i].Diverged {
				t.Errorf("run %d ended twice, or with %v", i, err)
			}
			outcomes[i] = o
		}}
	}
	SimulateTogether(t.Context(), runs, set)
	return outcomes
}

func rounds(full int) int {
	if testing.Short() {
		return full / 4
	}
	return full
}

// company returns runs that may be simulated together. Some share a trajectory, and some diverge.
func company(random *rand.Rand, lockstep bool) (configs []*Config) {
	maybe := func(x float64) float64 { return x * float64(random.IntN(2)) }
	common := Config{
		Nu: 0.8, Noise: maybe(0.7), D: 1 + random.Int64N(300), Gaussian: random.IntN(4) == 0, N: 500,
		B:     []int64{1, 1, 1, 2, 4, 8, 7, 32, 300, 320}[random.IntN(10)],
		Decay: maybe(0.2), Sampling: []string{"replacement", "shuffle", "fresh"}[random.IntN(3)], Seed: random.Int64(), Lockstep: lockstep,
	}
	if random.IntN(3) == 0 {
		common.Anneal, common.Warmup = "cosine", maybe(0.1)
	}
	if lockstep {
		common.Momentum = []float64{0, 0, 0.3, 0.9}[random.IntN(4)]
		common.Nesterov = common.Momentum > 0 && random.IntN(3) == 0
	}
	longest := 3 + 900/common.B
	for range 1 + random.IntN(40) {
		c := common
		c.R = maybe(0.5)
		c.Gamma = []float64{0.01, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08, 0.09, 0.1, 500}[random.IntN(11)]
		c.T = longest
		if c.Anneal == "" {
			c.T = []int64{longest, 1 + random.Int64N(longest), max(1, 512/c.B)}[random.IntN(3)]
		}
		c.L = 1 + random.Int64N(c.T)
		c.Checkpoints = random.IntN(3) * random.IntN(6)
		if random.IntN(4) == 0 {
			c.EMA = []float64{1, 7.5, 400}[random.IntN(3)]
			c.L = c.T
		}
		if !lockstep && random.IntN(4) == 0 {
			c.Momentum, c.WeightDecay = maybe(0.5), maybe(0.1)
		}
		if !lockstep || c.FitsLanes(c.Gaussian) {
			configs = append(configs, &c)
		}
	}
	return configs
}

func TestCompanyChangesNoBit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 9))
	diverged := 0
	for round := range rounds(40) {
		configs := company(random, round%2 == 0)
		for _, set := range kernel.Available() {
			for i, got := range together(t, configs, set) {
				alone, _ := Simulate(t.Context(), configs[i], set)
				if !reflect.DeepEqual(got, alone) {
					t.Fatalf("%s %+v:\n%+v in company, and\n%+v alone", set.Name, configs[i], got, alone)
				}
				if got.Diverged {
					diverged++
				}
			}
		}
	}
	if diverged == 0 {
		t.Error("no run diverged beside the others")
	}
}

func TestLockstepMeetsTheTextbookLoop(t *testing.T) {
	random, met := rand.New(rand.NewPCG(2, 9)), 0
	for met < rounds(60) {
		configs := slices.DeleteFunc(company(random, true), func(c *Config) bool { return c.Gamma > 1 })
		for _, c := range configs[:min(2, len(configs))] {
			meetTextbook(t, c)
			met++
		}
	}
	meetTextbook(t, &Config{R: 1, Nu: 0.5, Noise: 1, D: 2100, N: 400, B: 1, T: 300, L: 150, Gamma: 0.1, Sampling: "fresh", Lockstep: true})
	for _, gaussian := range []bool{false, true} {
		c := &Config{
			R:        -0.2,
			Nu:       0.5,
			Noise:    1,
			D:        90,
			Gaussian: gaussian,
			N:        400,
			B:        1,
			T:        600,
			L:        400,
			Gamma:    0.1,
			Sampling: "fresh",
			Lockstep: true,
		}
		c.ModelSize = 17
		meetTextbook(t, c)
	}
}

func TestEachRunEndsWhenItIsDoneOrStopped(t *testing.T) {
	for _, lockstep := range []bool{false, true} {
		var order []string
		endless, stop := context.WithCancel(t.Context())
		run := func(ctx context.Context, name string, gamma float64, steps int64) Run {
			c := &Config{Nu: 0.5, Noise: 1, D: 10, N: 1000, B: 1, T: steps, L: 5, Gamma: gamma, Sampling: "replacement", Lockstep: lockstep}
			return Run{Config: c, Ctx: ctx, Done: func(o Outcome, err error) {
				order = append(order, fmt.Sprint(name, " ", o.Diverged, errors.Is(err, context.Canceled)))
				if name == "short" {
					stop()
				}
			}}
		}
		SimulateTogether(t.Context(), []Run{
			run(t.Context(), "long", 0.1, 200_000), run(endless, "endless", 0.1, 1e15),
			run(t.Context(), "wild", 5, 1e15), run(t.Context(), "short", 0.1, 1000),
		}, kernel.Available()[0])
		if want := []string{"short false false", "endless false true", "wild true false", "long false false"}; !slices.Equal(order, want) {
			t.Errorf("got %q, want %q", order, want)
		}
	}
}

// stoppingShelf keeps a copy of one state, and then ends its run.
type stoppingShelf struct {
	state State
	after int64
	stop  func()
}

func (s *stoppingShelf) Load() State { return s.state }
func (s *stoppingShelf) Clear()      { s.state = State{} }

func (s *stoppingShelf) Save(state State) {
	s.state = State{state.Step, slices.Clone(state.Iterate), slices.Clone(state.Move), nil, slices.Clone(state.Curve)}
	for _, sum := range state.Sums {
		s.state.Sums = append(s.state.Sums, slices.Clone(sum))
	}
	if state.Step >= s.after {
		s.stop()
	}
}

func TestASavedRunGoesOnToTheSameBits(t *testing.T) {
	saveAndGoOn(t, 1, 0)
	saveAndGoOn(t, 1, 0.7)
	saveAndGoOn(t, 32, 0.7)
}

func saveAndGoOn(t *testing.T, b int64, momentum float64) {
	defer func(every, spacing time.Duration) { saveEvery, saveSpacing = every, spacing }(saveEvery, saveSpacing)
	saveEvery, saveSpacing = 0, 0
	set := kernel.Available()[0]
	var configs []*Config
	var shelves []*stoppingShelf
	for i := range int64(4) {
		c := &Config{
			Nu:          0.5,
			Noise:       1,
			D:           4096,
			N:           700,
			B:           b,
			T:           9000 / b,
			L:           (9000 - 2500*i) / b,
			Gamma:       0.1,
			Sampling:    "shuffle",
			Checkpoints: 30 * int(i%2),
			Lockstep:    true,
		}
		c.EMA = []float64{50, 0, 0, 0}[i]
		c.Momentum = momentum
		configs = append(configs, c)
		shelves = append(shelves, &stoppingShelf{after: 1000 * (i + 1) / b})
	}
	got := make([]Outcome, len(configs))
	for attempt := range 2 {
		var runs []Run
		for i, shelf := range shelves {
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			if shelf.stop = stop; attempt == 1 {
				shelf.after = configs[i].T
				if shelf.state.Step == 0 || got[i].Metrics != nil {
					t.Fatalf("run %d was not saved and stopped", i)
				}
			}
			runs = append(runs, Run{configs[i], ctx, func(o Outcome, _ error) { got[i] = o }, shelf})
		}
		SimulateTogether(t.Context(), runs, set)
	}
	if want := together(t, configs, set); !reflect.DeepEqual(got, want) || shelves[0].state.Step != 0 {
		t.Errorf("got %+v, want %+v, and an empty shelf", got, want)
	}
}

func BenchmarkLockstep(b *testing.B) {
	for _, set := range kernel.Available() {
		for _, d := range []int64{64, 256, 1024, 4096} {
			for _, runs := range []int64{8, 64} {
				b.Run(fmt.Sprintf("%s/d=%d/runs=%d", set.Name, d, runs), func(b *testing.B) {
					n := 1 << 26 / d
					var configs []*Config
					for k := range runs {
						configs = append(
							configs,
							&Config{
								R:        0.5,
								Nu:       0.5,
								Noise:    1,
								D:        d,
								N:        n,
								B:        1,
								T:        n,
								L:        n / 2,
								Gamma:    0.001 * float64(k+1),
								Sampling: "replacement",
								Lockstep: true,
							},
						)
					}
					for b.Loop() {
						together(b, configs, set)
					}
					b.ReportMetric(float64(b.Elapsed())/float64(int64(b.N)*n*runs), "ns/sample")
				})
			}
		}
	}
}

func TestBatchesInLockstepAgreeWithLoneRuns(t *testing.T) {
	for _, kernels := range kernel.Available() {
		for _, b := range []int64{32, 96, 256, 608} {
			for _, method := range []Method{{}, {Momentum: 0.8, Anneal: "linear"}, {EMA: 7, ModelSize: 50}} {
				risks := map[bool][]float64{}
				for _, lockstep := range []bool{false, true} {
					risks[lockstep] = make([]float64, 19)
					var runs []Run
					for k := range risks[lockstep] {
						c := &Config{
							R: 0.5, Nu: 0.5, Noise: 1, D: 100, N: 999, B: b, T: 43, L: 43, Gamma: 0.01 * float64(k+1),
							Sampling: "replacement", Checkpoints: 5, Lockstep: lockstep, Method: method,
						}
						if method.EMA == 0 {
							c.L = 10 + int64(k)
						}
						runs = append(
							runs,
							Run{
								Config: c,
								Ctx:    t.Context(),
								Done:   func(o Outcome, _ error) { risks[lockstep][k] = o.Metrics["excess_risk"] },
							},
						)
					}
					SimulateTogether(t.Context(), runs, kernels)
				}
				if risks[true][0] == 0 || !floats.EqualApprox(risks[false], risks[true], 1e-13) {
					t.Errorf("%s, b = %d, %+v: %v", kernels.Name, b, method, risks)
				}
			}
		}
	}
}
