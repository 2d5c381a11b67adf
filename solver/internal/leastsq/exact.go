package leastsq

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// expectation follows p_i = σ_i·E(w_i − w*_i)² under fresh samples. With h = γσ_i,
// and k = −1 for signs and +1 for normals, one step is
//
//	S = Σp + noise²        p_i ← ((1−h)² + k·h²/b)·p_i + (h²/b)·S
//
// and a window gathers the cross moments c_i ← (1−h)·c_i + p_i and the total Σ(2c_i − p_i).
type expectation struct {
	*Config
	kernels                      *kernel.Set
	modes                        []mode
	p, cross, shrink, gain, rate []float64
}

// Floors under σ and the noise keep every term a normal number. They move a risk by less than
// resolution, and anything smaller is reported as zero.
const (
	sigmaFloor = 1e-50
	resolution = 1e-130
)

func newExpectation(c *Config, kernels *kernel.Set) *expectation {
	e := &expectation{Config: c, kernels: kernels, modes: c.modes()}
	width := kernel.Pad(len(e.modes), kernel.ModeGroup)
	for _, vector := range []*[]float64{&e.p, &e.cross, &e.shrink, &e.gain, &e.rate} {
		*vector = kernel.Aligned[float64](width)
	}
	for i, m := range e.modes {
		e.p[i] = max(negligible, m.weight*m.sigma*m.optimum*m.optimum)
	}
	return e
}

// Stepped reports whether Expect takes every step, and no stretches. For a short run of plain SGD that is up to
// seventy times as fast. The limits are where the two take equally long.
func (c *Config) Stepped() bool {
	if c.Decay > 0 {
		return c.Plain() && c.T <= 5e3
	}
	return c.Plain() && c.T <= 1e5
}

// Expect returns the expectation of what SimulateTogether gives with fresh sampling.
func Expect(ctx context.Context, c *Config, kernels *kernel.Set) (outcome Outcome, err error) {
	if c.Stepped() {
		e := newExpectation(c, kernels)
		outcome, err = c.run(ctx, e, len(e.p), 1<<24/int64(len(e.p)))
	} else {
		in := newExactIntegrator(c)
		outcome, err = c.run(ctx, in, windowParts*len(in.modes), c.T)
	}
	if outcome.Metrics != nil {
		c.addBounds(outcome.Metrics, c.modes())
	}
	return outcome, err
}

func (e *expectation) advance(ctx context.Context, from, steps int64, open []*window) error {
	alike, sizes := steps, e.stepSizes(float64(e.T))
	if !sizes.constant() {
		alike = 1
	}
	for t := from; t < from+steps; t += alike {
		if err := ctx.Err(); err != nil {
			return err
		}
		e.advanceAt(sizes.at(float64(t), float64(e.T-t)), alike, open)
	}
	return nil
}

// advanceAt takes steps of one size. The cross moments are linear in their starting value, so
// one pass from zero serves every open window.
func (e *expectation) advanceAt(gamma float64, steps int64, open []*window) {
	b := float64(e.B)
	kurtosis := e.kurtosis()
	for i, m := range e.modes {
		h := gamma * max(m.sigma, sigmaFloor)
		e.rate[i] = h
		e.shrink[i] = h * (h*(1+kurtosis/b) - 2)
		e.gain[i] = m.weight * h * h / b
	}
	cross := e.cross[:len(e.cross)*min(len(open), 1)]
	clear(cross)
	total := e.kernels.Moments(e.p, cross, e.shrink, e.gain, e.rate, max(e.Noise*e.Noise, negligible), int(steps))
	if len(open) == 0 {
		return
	}
	for _, w := range open {
		w.total += total
	}
	for i, h := range e.rate[:len(e.modes)] {
		power, sum := 1-h, 1-h
		if steps > 1 {
			power, sum = contraction(h, steps)
		}
		for _, w := range open {
			w.total += 2 * sum * w.sum[i]
			w.sum[i] = power*w.sum[i] + cross[i]
		}
	}
}

func (e *expectation) lastRisk() float64 { return resolved(floats.Sum(e.p) / 2) }

func (e *expectation) meanRisk(w *window, length int64) float64 {
	return resolved(w.total / (2 * float64(length) * float64(length)))
}

func resolved(risk float64) float64 {
	if math.Abs(risk) < resolution {
		return 0
	}
	return risk
}
