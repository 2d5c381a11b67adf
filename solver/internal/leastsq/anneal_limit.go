package leastsq

import "math"

// A step that ends like (1−u)^k lengthens the memory, by the power 1/(k+1).
var fadePowers = map[string]float64{"": 1, "linear": 1. / 2, "wsd": 1. / 2, "cosine": 1. / 3, "halving": 0}

// An Outline is all of an anneal that moves the limit of a slope.
type Outline struct {
	Fade  float64 // as in fadePowers; NaN if the limit is not known
	Rises bool    // over a share of the steps, as a warm-up does
}

// OutlineOf knows a named shape, and an expression that in long runs is a function of t/T, but for a fixed number of steps at each end.
func OutlineOf(anneal string) Outline {
	if fade, named := fadePowers[anneal]; named {
		return Outline{Fade: fade}
	}
	long, _ := newFreeShape(anneal, 1e13) // CheckAnneal has passed it
	longer, _ := newFreeShape(anneal, 1e15)
	unknown := Outline{Fade: math.NaN()}
	for u := 0.0123; u < 1; u += 0.0321 {
		if !alike(long.of(int64(u*1e13)), longer.of(int64(u*1e15))) {
			return unknown
		}
	}
	start := powerAtEnd(long.of, longer.of)
	end := powerAtEnd(long.fromEnd, longer.fromEnd)
	if start != 0 && start != 1 {
		return unknown
	}
	return Outline{Fade: 1 / (end + 1), Rises: start == 1}
}

func (f *freeShape) fromEnd(left int64) float64 { return f.of(f.total + 1 - left) }

func alike(a, b float64) bool { return math.Abs(a-b) <= 1e-3*max(a, b) }

// powerAtEnd returns k if the factor near one end of a run is a multiple of (steps/T)^k, and else NaN.
// Its arguments give the factor at so many steps from that end, for T = 1e13 and 1e15.
func powerAtEnd(long, longer func(steps int64) float64) float64 {
	near := math.Log10(longer(1e11) / longer(1e10))
	power := math.Round(100*near) / 100
	if power == 0 {
		for steps := int64(1); steps < 1e10; steps *= 10 {
			if !alike(long(steps), longer(steps)) {
				return math.NaN()
			}
		}
		return 0
	}
	farther := math.Log10(longer(1e12) / longer(1e11))
	hasFloor := longer(1) > 0 && alike(long(1), longer(1))
	if power < 0 || hasFloor || !alike(long(1e8), longer(1e10)) || math.Abs(near-farther) > slack {
		return math.NaN()
	}
	return power
}
