package leastsq

import (
	"math"
	"slices"

	"github.com/sweep/sweep/internal/value"
)

// A Method holds what a run adds to plain SGD, as torch.optim.SGD defines it. The zero value adds nothing.
type Method struct {
	Anneal           string // linear, cosine, wsd, halving, an expression in t and T, or empty
	Warmup, Cooldown float64
	Momentum         float64
	Nesterov         bool
	WeightDecay      float64
	EMA              float64 // the horizon of a moving average that replaces the tail mean
	ModelSize        int64   // how many coordinates are learnt, or 0 for all
}

// direction writes a step as w ← w − γ·(ofGradient·g + ofVelocity·v), with v the velocity before the step.
func (m Method) direction() (ofGradient, ofVelocity float64) {
	if m.Nesterov {
		return 1 + m.Momentum, m.Momentum * m.Momentum
	}
	return 1, m.Momentum
}

// stepSizes gives γ_t = gamma · t^(−decay) · min(1, t/W) · shape(u).
// It counts steps in floats, so that it also serves between whole steps and past 1e18.
type stepSizes struct {
	gamma, decay, cooldown float64
	anneal                 string
	warm, annealed         float64 // the steps of the warm-up, W, and those after it
	halvings               float64
	free                   *freeShape
}

func (c *Config) stepSizes(total float64) stepSizes {
	warm := min(total, value.Ceil(c.Warmup*total))
	free, _ := newFreeShape(c.Anneal, total) // CheckAnneal has passed it
	return stepSizes{
		free:  free,
		gamma: c.Gamma, decay: c.Decay, cooldown: c.Cooldown, anneal: c.Anneal,
		warm: warm, annealed: total - warm, halvings: math.Ceil(math.Log2(total)),
	}
}

func (s *stepSizes) constant() bool { return s.decay == 0 && s.warm == 0 && s.anneal == "" }

// at returns the size of the step that follows done steps, when left remain.
// Each count is exact near its own end of the run, which their difference from T would not be.
func (s *stepSizes) at(done, left float64) float64 {
	if s.anneal == "halving" {
		return s.smoothPart(done, left) * s.halved(done)
	}
	return s.smoothPart(done, left)
}

// smoothPart is at without the halvings.
func (s *stepSizes) smoothPart(done, left float64) float64 {
	gamma := s.gamma
	if s.decay != 0 {
		gamma *= math.Pow(done+1, -s.decay)
	}
	if s.free != nil {
		gamma *= s.free.at(done, left)
	}
	if done < s.warm {
		return gamma * min(1, (done+1)/s.warm)
	}
	switch rest := left / s.annealed; s.anneal {
	case "linear":
		return gamma * rest
	case "cosine":
		root := math.Sin(math.Pi / 2 * rest)
		return gamma * root * root
	case "wsd":
		return gamma * min(1, rest/s.cooldown)
	}
	return gamma
}

// halved returns the factor that the halvings have reached after done steps.
func (s *stepSizes) halved(done float64) float64 {
	if s.anneal != "halving" || done <= s.warm {
		return 1
	}
	return math.Ldexp(1, -int((done-s.warm)*s.halvings/s.annealed))
}

// fades reports whether the step falls smoothly to zero at the end.
func (s *stepSizes) fades() bool { return s.anneal != "" && s.anneal != "halving" }

// corners returns, in descending order, how many steps are left wherever the step size changes its formula.
func (s *stepSizes) corners() []float64 {
	corners := []float64{s.annealed}
	if s.free != nil {
		for _, start := range s.free.starts() {
			corners = append(corners, float64(s.free.total-start+1))
		}
		slices.Sort(corners)
		slices.Reverse(corners)
	}
	switch s.anneal {
	case "wsd":
		corners = append(corners, math.Floor(s.cooldown*s.annealed))
	case "halving":
		for k := 1.0; k < s.halvings; k++ {
			corners = append(corners, s.annealed-math.Ceil(k*s.annealed/s.halvings))
		}
	}
	return slices.Compact(corners)
}
