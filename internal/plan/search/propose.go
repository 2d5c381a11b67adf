package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/sweep/sweep/internal/value"
)

// Limits on a search.
const (
	MaxTrials     = 10_000
	MaxDimensions = 32
)

// A Trial is a setting with its loss, which is +Inf if it failed. Smaller is better.
type Trial struct {
	Values   []any // by dimension
	Loss     float64
	Excesses []float64 // by how much it breaks each requirement; negative where it meets one, and the least float on a strict limit
}

// A Round proposes trials, given those of all earlier rounds.
type Round struct {
	Space   Space
	Seed    int64
	Random  bool
	Allowed func(values []any) bool // may be nil
	Memory  *Memory                 // may be nil; it only saves time

	history      []observation
	tried        map[string]bool
	fresh        [][]float64 // of this round
	whole, local func() *model
	believed     map[*model]int // how many of fresh each model knows
}

// firstTrials is how many are spread over the space before a model is asked.
func (r *Round) firstTrials() int { return max(6, min(2*len(r.Space)+2, 10), len(r.Space)+2) }

// Start shows the round the earlier trials. It must come first.
func (r *Round) Start(earlier []Trial) {
	r.tried = map[string]bool{}
	r.believed = map[*model]int{}
	for _, t := range earlier {
		r.tried[value.JSON(t.Values)] = true
		r.history = append(r.history, observation{r.Space.units(t.Values), t.Loss, t.Excesses})
	}
	markCliffs(r.history, r.firstTrials())
	r.whole = sync.OnceValue(func() *model {
		return r.fitWhole(r.history, r.settledThetas())
	})
	r.local = sync.OnceValue(func() *model { return fitLocalModel(r.Space, r.history, r.whole()) })
}

func (r *Round) fitWhole(history []observation, known map[string][]float64) *model {
	return fitModel(r.Space, subset(history), make([]float64, len(r.Space)), slices.Repeat([]float64{1}, len(r.Space)), known)
}

// Add shows the round a trial of its own that was proposed before.
func (r *Round) Add(values []any) {
	r.tried[value.JSON(values)] = true
	r.fresh = append(r.fresh, r.Space.units(values))
}

// Next proposes a trial that has not been tried, or returns nil if it finds none.
func (r *Round) Next() []any {
	number := len(r.history) + len(r.fresh)
	rng := rand.New(rand.NewPCG(uint64(r.Seed), uint64(number)))
	var good int
	for _, o := range r.history {
		if !o.failed() {
			good++
		}
	}
	var values []any
	switch {
	case r.Random:
	case len(r.history) < r.firstTrials() || good < 3:
		values = r.admit(r.farthest(rng))
	case number%2 == 1 && len(r.history) >= localPoints(len(r.Space))*2/3:
		values = r.mostPromising(r.local(), rng)
	default:
		values = r.mostPromising(r.whole(), rng)
	}
	const patience = 10_000
	for i := 0; values == nil && i < patience; i++ {
		values = r.admit(r.draw(rng, nil, nil))
	}
	if values != nil {
		r.Add(values)
	}
	return values
}

// admit returns the values at a place, if they are new and allowed.
func (r *Round) admit(x []float64) []any {
	values := r.Space.values(x)
	if r.tried[value.JSON(values)] || r.Allowed != nil && !r.Allowed(values) {
		return nil
	}
	return values
}

// draw takes a place in a box, or with none in the whole space.
func (r *Round) draw(rng *rand.Rand, low, high []float64) []float64 {
	x := make([]float64, len(r.Space))
	for i, d := range r.Space {
		x[i] = rng.Float64()
		if low != nil {
			x[i] = low[i] + x[i]*(high[i]-low[i])
		}
		x[i] = d.snap(x[i])
	}
	return x
}

// farthest takes, of some draws, the one that repeats least the values that each dimension has had.
func (r *Round) farthest(rng *rand.Rand) (best []float64) {
	const draws, recent = 20, 50
	others := slices.Clone(r.fresh[max(0, len(r.fresh)-recent):])
	for _, o := range r.history[max(0, len(r.history)-recent):] {
		others = append(others, o.x)
	}
	least := math.Inf(1)
	for range draws {
		x, crowding := r.draw(rng, nil, nil), 0.0
		for _, other := range others {
			product := 1.0
			for i := range x {
				gap := math.Abs(x[i] - other[i])
				product /= min(gap, 1-gap) + 0.05 // the ends count as neighbours, or all would go to the corners
			}
			crowding += product
		}
		if crowding < least {
			best, least = x, crowding
		}
	}
	return best
}

type candidate struct {
	x       []float64
	promise float64
}

// mostPromising draws candidates all over the model's box and around its leader, and climbs from the best few.
func (r *Round) mostPromising(m *model, rng *rand.Rand) []any {
	const draws, climbs = 400, 4
	for ; r.believed[m] < min(len(r.fresh), mostPoints); r.believed[m]++ {
		m.believe(r.fresh[r.believed[m]])
	}
	var far, near []candidate
	for range draws {
		x := r.draw(rng, m.low, m.high)
		y := r.nudge(rng, m, m.leader, math.Pow(10, -3*rng.Float64())/2)
		far = append(far, candidate{x, m.promise(x)})
		near = append(near, candidate{y, m.promise(y)})
	}
	byPromise := func(a, b candidate) int { return cmp.Compare(b.promise, a.promise) }
	var all []candidate
	for _, group := range [][]candidate{far, near} {
		slices.SortStableFunc(group, byPromise)
		for _, start := range r.admitted(group, climbs/2) {
			all = append(all, r.climb(rng, m, start))
		}
	}
	if len(all) == 0 {
		return nil
	}
	return r.admit(slices.MinFunc(all, byPromise).x)
}

func (r *Round) admitted(candidates []candidate, wanted int) (kept []candidate) {
	for _, c := range candidates {
		if len(kept) < wanted && r.admit(c.x) != nil {
			kept = append(kept, c)
		}
	}
	return kept
}

// nudge moves some coordinates by a share of the box. It draws a choice anew now and then.
func (r *Round) nudge(rng *rand.Rand, m *model, from []float64, share float64) []float64 {
	x := slices.Clone(from)
	surely := rng.IntN(len(from))
	for i, d := range r.Space {
		switch {
		case i != surely && rng.IntN(2) == 0:
		case (d.Choices != nil || d.Whole) && i == surely && rng.IntN(2) == 0:
			x[i] = d.snap(m.low[i] + rng.Float64()*(m.high[i]-m.low[i]))
		case !d.unordered():
			x[i] = d.snap(min(max(x[i]+share*(m.high[i]-m.low[i])*rng.NormFloat64(), m.low[i]), m.high[i]))
		}
	}
	return x
}

// climb is a (1+1) evolution strategy, which takes choices and bounds as they come.
func (r *Round) climb(rng *rand.Rand, m *model, c candidate) candidate {
	share := 0.05
	for range 100 + 40*min(len(r.Space), 10) {
		x := r.nudge(rng, m, c.x, share)
		if promise := m.promise(x); promise > c.promise && r.admit(x) != nil {
			c = candidate{x, promise}
			share = min(share*1.6, 0.5)
		} else {
			share = max(share*0.9, 1e-5)
		}
	}
	return c
}
