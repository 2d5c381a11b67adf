package leastsq

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

const (
	mostModes     = 1 << 16
	fewestInPanel = 2 * nodesPerUnit
	steepestPanel = 1.5 // by how many factors of e the eigenvalues may fall within one
)

// cover stands for the modes after first, up to last, by panels that are halved until the problem is smooth on each.
// The largest eigenvalue comes first.
func (c *Config) cover(first, last float64) (modes []mode, err error) {
	summed := min(last, first+leadingModes)
	if last-first <= SummedModes {
		summed = last
	}
	integrating := false
	// turn adds the term of Euler and Maclaurin by which a sum differs from the integral that takes over from it.
	turn := func(after float64, integrate bool) {
		if integrate != integrating {
			weight := 1.0 / 24
			if integrating {
				weight = -weight
			}
			modes = append(modes, c.modeAt(after+1, weight), c.modeAt(after, -weight))
		}
		integrating = integrate
	}
	var add func(from, to float64)
	add = func(from, to float64) {
		switch {
		case err != nil || from >= to:
		case len(modes) > mostModes:
			err = fmt.Errorf("the spectrum or the signal is too rough in i to be integrated; use a d of at most %d", mostModes)
		case to <= summed || to-from <= fewestInPanel && to < 1<<52:
			turn(from, false)
			for i := from + 1; i <= to && err == nil; i++ {
				modes = append(modes, c.modeAt(i, 1))
				err = modes[len(modes)-1].check(i)
			}
		case to-from < 1e-12*to || c.smoothOn(from, to):
			turn(from, true)
			modes = append(modes, c.panel(from, to)...)
			err = c.modeAt(to, 1).check(to)
		default:
			add(from, between(from, to))
			add(between(from, to), to)
		}
	}
	add(first, summed)
	add(summed, last)
	return merged(modes), err
}

func between(from, to float64) float64 { return math.Round(math.Sqrt(from * to)) }

func (c *Config) panel(from, to float64) []mode {
	return c.modesAfter(from, to, math.Inf(1), nodesPerUnit)
}

// smoothOn reports whether one panel serves the modes after from, up to to.
func (c *Config) smoothOn(from, to float64) bool {
	if c.Shape != nil && c.Shape.branch(from+1) != c.Shape.branch(to) {
		return false
	}
	first := c.modeAt(from+1, 1)
	last := c.modeAt(to, 1)
	if to > 4*from || !(math.Abs(math.Log(max(first.sigma, sigmaFloor)/max(last.sigma, sigmaFloor))) <= steepestPanel) {
		return false
	}
	trace, risk := totals(c.panel(from, to))
	finerTrace, finerRisk := totals(append(c.panel(from, between(from, to)), c.panel(between(from, to), to)...))
	agree := func(a, b float64) bool { return a >= 0 && math.Abs(a-b) <= 1e-8*a+sigmaFloor }
	return agree(trace, finerTrace) && agree(risk, finerRisk)
}

// merged joins equal modes, and orders them by falling eigenvalue.
func merged(modes []mode) (joined []mode) {
	slices.SortStableFunc(modes, func(a, b mode) int { return cmp.Or(cmp.Compare(b.sigma, a.sigma), cmp.Compare(a.optimum, b.optimum)) })
	for _, m := range modes {
		if last := len(joined) - 1; last >= 0 && joined[last].sigma == m.sigma && joined[last].optimum == m.optimum {
			joined[last].weight += m.weight
		} else {
			joined = append(joined, m)
		}
	}
	// A panel's end can leave a small negative weight, which its nearest neighbour then bears.
	for i := range joined {
		if joined[i].weight < 0 {
			joined[max(i-1, 0)].weight += joined[i].weight
			joined[i].weight = 0
		}
	}
	return joined
}

// NeedsFineModes reports whether panels of a fixed width put the risk off by about two parts in a million, or more.
// It compares the two quadratures on a model of the risk that has a closed form.
func (c *Config) NeedsFineModes() bool {
	if c.Shape != nil || c.learnt() <= SummedModes {
		return false
	}
	wide := c.modes()
	fine, _ := c.cover(0, float64(c.learnt())) // powers are smooth
	gamma := c.Gamma / (1 - c.Momentum) * math.Pow(float64(c.T), -min(c.Decay, 1))
	gammas := []float64{gamma}
	if c.Decay > 0 || c.Anneal != "" || c.Warmup > 0 {
		gammas = append(gammas, gamma/2, gamma*2)
	}
	for _, t := range LogSteps(c.T, c.Checkpoints) {
		for _, gamma := range gammas {
			for _, tail := range []int64{c.tailAt(t), 1} {
				if math.Abs(c.roughRisk(wide, gamma, t, tail)/c.roughRisk(fine, gamma, t, tail)-1) > 1.8e-6 {
					return true
				}
			}
		}
	}
	return false
}

func (c *Config) roughRisk(modes []mode, gamma float64, steps, tail int64) float64 {
	var bias, spread float64
	for _, m := range modes {
		h := min(1, gamma*m.sigma)
		before, _ := contraction(h, steps-tail)
		_, sum := contraction(h, tail)
		left := before * sum / float64(tail)
		bias += m.risk() * left * left
		spread += m.weight * -h * math.Expm1(-2*h*float64(steps)) / (2 + h*float64(tail))
	}
	bias += c.unlearnt(float64(c.learnt()), float64(c.D))
	return bias + (bias+c.Noise*c.Noise)*spread/float64(c.B)
}
