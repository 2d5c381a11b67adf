package search

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sweep/sweep/internal/value"
)

// mostPoints bounds the cost of a proposal. Past it, a model takes the best trials and an even share of the rest.
const mostPoints = 120

// An observation is a trial in the unit cube. One that failed has the loss +Inf.
type observation struct {
	x        []float64
	loss     float64
	excesses []float64
}

func (o observation) feasible() bool {
	return !slices.ContainsFunc(o.excesses, func(excess float64) bool { return !(excess <= 0) })
}

func (o observation) failed() bool { return math.IsInf(o.loss, 1) }

func byLoss(a, b observation) int { return cmp.Compare(a.loss, b.loss) }

// A model says how promising each place in a box is.
type model struct {
	losses    *process
	success   *process   // of +1 and −1; nil if nothing has failed
	limits    []*process // of the excess over each requirement
	low, high []float64
	thetas    map[string][]float64 // of each process that was tried, by its role
	leader    []float64            // the observed place with the least predicted loss
	target    float64              // that loss
}

func subset(all []observation) []observation {
	if len(all) <= mostPoints {
		return all
	}
	sorted := slices.SortedStableFunc(slices.Values(all), byLoss)
	kept := slices.Clip(sorted[:mostPoints/3])
	rest := sorted[mostPoints/3:]
	for i, wanted := 0, mostPoints-len(kept); i < wanted; i++ {
		kept = append(kept, rest[i*len(rest)/wanted])
	}
	return kept
}

// fit keeps the hyperparameters that the model has for a role.
func (m *model) fit(role string, space Space, x [][]float64, y, widths []float64) *process {
	p := fitProcess(space, x, y, widths, m.thetas[role])
	m.thetas[role] = p.theta
	return p
}

// fitModel needs an observation that has not failed. It takes over the hyperparameters that are known, which may be none.
func fitModel(space Space, all []observation, low, high []float64, known map[string][]float64) *model {
	m := &model{low: low, high: high, target: math.Inf(1), thetas: map[string][]float64{}}
	maps.Copy(m.thetas, known)
	widths := make([]float64, len(space))
	for i := range widths {
		widths[i] = high[i] - low[i]
	}
	var places, good, bad [][]float64
	var losses, labels []float64
	for _, o := range all {
		places = append(places, o.x)
		if o.failed() {
			bad = append(bad, o.x)
			labels = append(labels, -1)
		} else {
			good = append(good, o.x)
			losses = append(losses, o.loss)
			labels = append(labels, 1)
		}
	}
	m.losses = m.fitWarped(space, good, losses, widths)
	m.fitLimits(space, all, widths)
	m.chooseLeader(all)
	// A failure has no loss, and a made-up one would bend the model just where the best may lie.
	for _, x := range bad {
		m.losses.believe(x)
	}
	if bad != nil {
		m.success = m.fit("success", space, places, labels, widths)
	}
	return m
}

func (m *model) fitLimits(space Space, all []observation, widths []float64) {
	for k := range all[0].excesses {
		var places [][]float64
		var excesses []float64
		for _, o := range all {
			if value.Finite(o.excesses[k]) {
				places = append(places, o.x)
				excesses = append(excesses, o.excesses[k])
			}
		}
		if len(places) > 1 {
			clearStrictLimit(excesses)
			m.limits = append(m.limits, m.fit(fmt.Sprint("limit ", k), space, places, excesses, widths))
		}
	}
}

// clearStrictLimit moves a limit that a trial breaks by just reaching it halfway to the nearest trial that meets it.
// A model would else give that very place an even chance for ever.
func clearStrictLimit(excesses []float64) {
	nearest := math.Inf(1)
	for _, excess := range excesses {
		if excess < 0 {
			nearest = min(nearest, -excess)
		}
	}
	if slices.Contains(excesses, math.SmallestNonzeroFloat64) && value.Finite(nearest) {
		floats.AddConst(nearest/2, excesses)
	}
}

// chooseLeader takes it among the feasible trials. While there is none, any loss would be a gain, so the target is the largest.
func (m *model) chooseLeader(all []observation) {
	anyFeasible := slices.ContainsFunc(all, func(o observation) bool { return o.feasible() && !o.failed() })
	for _, o := range all {
		if o.failed() || anyFeasible && !o.feasible() {
			continue
		}
		if mean := m.losses.mean(o.x); m.leader == nil || anyFeasible && mean < m.target || !anyFeasible && mean > m.target {
			m.leader, m.target = o.x, mean
		}
	}
}

// fitWarped fits the losses as they are, and their logarithms above two floors, and keeps the likeliest.
// A logarithm tames a heavy tail, and spreads out the values near the best.
func (m *model) fitWarped(space Space, x [][]float64, losses, widths []float64) *process {
	sorted := slices.Sorted(slices.Values(losses))
	least := sorted[0]
	spread := sorted[len(sorted)*2/3] - sorted[0]
	clipped := make([]float64, len(losses))
	for i, loss := range losses {
		clipped[i] = min(loss-least, 1e100)
	}
	best := m.fit("loss", space, x, clipped, widths)
	if !(spread > 0) {
		return best
	}
	for _, share := range []float64{1, 0.05} {
		warped := make([]float64, len(losses))
		jacobian := 0.0
		for i, excess := range clipped {
			warped[i] = math.Log(excess + share*spread)
			jacobian -= warped[i]
		}
		p := m.fit(fmt.Sprint("logarithm ", share), space, x, warped, widths)
		p.evidence += jacobian
		if p.evidence > best.evidence {
			best = p
		}
	}
	return best
}

// promise is the logarithm of the expected improvement, times the chance of not failing.
func (m *model) promise(x []float64) float64 {
	mean, deviation := m.losses.predict(x)
	promise := math.Log(deviation) + logImprovement((m.target-mean)/deviation)
	for _, limit := range m.limits {
		mean, deviation := limit.predict(x)
		promise += math.Log(max(distuv.UnitNormal.CDF((limit.zero-mean)/deviation), 1e-300))
	}
	if m.success != nil {
		mean, deviation := m.success.predict(x)
		border := (slices.Max(m.success.y) + slices.Min(m.success.y)) / 2
		chance := distuv.UnitNormal.CDF((mean - border) / math.Sqrt(deviation*deviation+m.success.noise))
		promise += wariness * math.Log(max(chance, 1e-300))
	}
	return promise
}

// wariness is the power of the chance of success. A failure teaches less than a value does.
const wariness = 3

// logImprovement is log(z Φ(z) + φ(z)), with its asymptote where that would underflow.
func logImprovement(z float64) float64 {
	if z < -6 {
		return distuv.UnitNormal.LogProb(z) - 2*math.Log(-z)
	}
	return math.Log(z*distuv.UnitNormal.CDF(z) + distuv.UnitNormal.Prob(z))
}

// believe allows for a trial of the same round, whose result is not known.
func (m *model) believe(x []float64) {
	m.losses.believe(x)
	if !slices.ContainsFunc(m.limits, func(limit *process) bool { return limit.mean(x) > limit.zero }) {
		m.target = min(m.target, m.losses.mean(x))
	}
}

// cliffHeight is by what factor the distance from the best must jump, for the losses beyond to count as failures.
const cliffHeight = 30

// markCliffs turns losses beyond a cliff into failures. Some of the first trials, which lie all over the space,
// must be below the jump; otherwise it only parts a cluster near the best from the rest.
func markCliffs(all []observation, first int) {
	const fewestBelow = 3
	spread := slices.SortedFunc(slices.Values(all[:min(first, len(all))]), byLoss)
	sorted := slices.SortedFunc(slices.Values(all), byLoss)
	if len(spread) < fewestBelow {
		return
	}
	for i := 1; i < len(sorted); i++ {
		below := sorted[i-1].loss - sorted[0].loss
		if sorted[i-1].loss >= spread[fewestBelow-1].loss && below > 0 && sorted[i].loss-sorted[0].loss > cliffHeight*below {
			for k := range all {
				if all[k].loss >= sorted[i].loss {
					all[k].loss = math.Inf(1)
				}
			}
			return
		}
	}
}

// fitLocalModel fits the trials nearest to the leader of a model, in the box that they span. It sees detail that the
// model of the whole space smooths over, and nothing far away disturbs it.
func fitLocalModel(space Space, all []observation, whole *model) *model {
	near := slices.Clone(all)
	slices.SortStableFunc(near, func(a, b observation) int {
		return cmp.Compare(whole.losses.squaredDistance(a.x, whole.leader), whole.losses.squaredDistance(b.x, whole.leader))
	})
	near = near[:min(len(near), localPoints(len(space)))]
	low := make([]float64, len(space))
	high := make([]float64, len(space))
	for i, d := range space {
		reach := 1e-4
		for _, o := range near[:(len(near)+1)/2] {
			reach = max(reach, math.Abs(o.x[i]-whole.leader[i]))
		}
		low[i] = max(0, whole.leader[i]-reach)
		high[i] = min(1, whole.leader[i]+reach)
		if d.Choices != nil || d.Whole && d.To-d.From < 20 {
			low[i], high[i] = 0, 1
		}
	}
	if !slices.ContainsFunc(near, func(o observation) bool { return !o.failed() }) {
		return whole
	}
	return fitModel(space, near, low, high, nil)
}

func localPoints(dimensions int) int { return min(mostPoints, 6+5*dimensions) }
