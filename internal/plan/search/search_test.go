package search

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
	"github.com/sweep/sweep/internal/value"
)

func cube(dimensions int) (s Space) {
	for range dimensions {
		s = append(s, Dimension{To: 1})
	}
	return s
}

func numbers(values []any) (x []float64) {
	for _, v := range values {
		number, _ := value.Float(v)
		x = append(x, number)
	}
	return x
}

func minimise(space Space, seed int64, trials, parallel int, f func([]any) float64) (history []Trial) {
	for len(history) < trials {
		r := &Round{Space: space, Seed: seed}
		before := len(history)
		r.Start(history)
		for range parallel {
			if values := r.Next(); values != nil {
				history = append(history, Trial{Values: values, Loss: f(values)})
			}
		}
		if len(history) == before {
			break
		}
	}
	return history
}

func best(history []Trial) Trial {
	return slices.MinFunc(history, func(a, b Trial) int { return byLoss(observation{loss: a.Loss}, observation{loss: b.Loss}) })
}

func bowl(values []any) float64 {
	x := numbers(values)
	return math.Pow(x[0]-0.6, 2) + math.Pow(x[1]-0.3, 2)
}

// Forty random draws come to about 0.008 on the bowl.
func TestTheOptimumIsFoundDespiteTailsAndCliffs(t *testing.T) {
	testkit.Long(t)
	beyond := func(loss float64) func([]any) float64 {
		return func(values []any) float64 {
			if numbers(values)[0] > 0.63 {
				return loss
			}
			return bowl(values)
		}
	}
	for name, f := range map[string]func([]any) float64{
		"bowl": bowl, "failures": beyond(math.Inf(1)), "cliff": beyond(1e6),
		"tail": func(v []any) float64 { return math.Expm1(60 * bowl(v)) },
	} {
		for _, parallel := range []int{1, 4} {
			if found := best(minimise(cube(2), 1, 40, parallel, f)); bowl(found.Values) > 1e-4 {
				t.Errorf("%s, %d at once: the best is %v", name, parallel, found)
			}
		}
	}
}

func TestASmallSpaceIsTriedOnceAndWhole(t *testing.T) {
	space := Space{{From: 1, To: 5, Whole: true, Log: true}, {Choices: []any{"a", nil, true}}}
	history := minimise(space, 1, 60, 2, func(v []any) float64 { return numbers(v)[0] })
	seen := map[string]bool{}
	for _, trial := range history {
		seen[value.JSON(trial.Values)] = true
	}
	if len(history) != 15 || len(seen) != 15 {
		t.Errorf("got %v", history)
	}
}

func TestTheGradientIsThatOfTheCost(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	space := Space{{To: 1}, {Choices: []any{"a", "b"}}}
	p := &process{space: space, weights: make([]float64, 2)}
	for range 12 {
		p.x = append(p.x, (&Round{Space: space}).draw(rng, nil, nil))
		p.y = append(p.y, rng.NormFloat64())
	}
	theta := []float64{-1, 0.3, 0.2, -2}
	cost, gradient := p.cost(theta)
	for i := range theta {
		moved := slices.Clone(theta)
		moved[i] += 1e-6
		if after, _ := p.cost(moved); math.Abs((after-cost)/1e-6-gradient[i]) > 1e-3 {
			t.Errorf("derivative %d is %v, but the cost changes by %v", i, gradient[i], (after-cost)/1e-6)
		}
	}
}

func TestImportanceTellsWhatMattersFromNoise(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	var signal, noise []Trial
	for range 60 {
		values := []any{rng.Float64(), rng.Float64(), rng.Float64()}
		signal = append(signal, Trial{Values: values, Loss: 3*values[0].(float64) + values[1].(float64)})
		noise = append(noise, Trial{Values: values, Loss: rng.Float64()})
	}
	if shares, doubt := Importance(cube(3), signal); math.Abs(shares[0]-0.9) > 0.05 || shares[2] > 0.01 || doubt > MostDoubt {
		t.Errorf("a plane with variances 9, 1 and 0 has %v, with doubt %v", shares, doubt)
	}
	if _, doubt := Importance(cube(3), noise); doubt <= MostDoubt {
		t.Errorf("noise is predicted with doubt %v", doubt)
	}
}

func TestMemoryChangesNoProposalOfALongSearch(t *testing.T) {
	space := cube(2)
	rng := rand.New(rand.NewPCG(3, 3))
	memory := &Memory{}
	var history []Trial
	for len(history) < mostPoints+retuneEvery+2 {
		values := []any{rng.Float64(), rng.Float64()}
		if len(history) > mostPoints+retuneEvery-3 {
			fresh := &Round{Space: space}
			fresh.Start(history)
			practised := &Round{Space: space, Memory: memory}
			practised.Start(history)
			values = practised.Next()
			if other := fresh.Next(); !slices.Equal(values, other) {
				t.Errorf("after %d trials it proposes %v with its memory, and %v without", len(history), values, other)
			}
		}
		history = append(history, Trial{Values: values, Loss: bowl(values)})
	}
	if len(memory.history) != mostPoints+retuneEvery {
		t.Errorf("the hyperparameters are those of %d trials", len(memory.history))
	}
}
