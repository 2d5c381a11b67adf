package leastsq

import (
	"fmt"
	"math"

	"github.com/sweep/sweep/internal/value"
)

// A Shape gives a problem's modes in place of the powers. It is safe for concurrent use.
type Shape struct {
	at          func(i float64) (sigma, optimum float64)
	branch      func(i float64) string // differs on the two sides of a jump; nil for a sketch
	learnt      []mode
	unlearnt    float64 // Σ σ·w*² over the coordinates after those
	unreachable float64 // the same over what a sketch cannot express, which is no coordinate
	trace       float64
}

// everyModeChecked is the d up to which each value of a formula is looked at, and not only the nodes of the quadrature.
const everyModeChecked = 1 << 16

// NewShape gives the problem of c another spectrum or signal. Either may be nil.
func NewShape(c *Config, spectrum, signal func(i float64) float64, branch func(i float64) string) (*Shape, error) {
	s := &Shape{branch: branch, at: func(i float64) (sigma, optimum float64) {
		if spectrum == nil {
			sigma = math.Pow(i, -1/c.Nu)
		} else {
			sigma = spectrum(i)
		}
		if signal != nil {
			return flush(sigma), flush(signal(i))
		}
		if sigma >= 0 && sigma < sigmaFloor && c.R < 0 {
			return sigmaFloor, math.Pow(sigma, c.R+0.5) / math.Sqrt(i*sigmaFloor)
		}
		return flush(sigma), flush(math.Pow(sigma, c.R) / math.Sqrt(i))
	}}
	shaped := &Config{Shape: s}
	for i := int64(1); i <= min(c.D, everyModeChecked); i++ {
		if err := shaped.modeAt(float64(i), 1).check(float64(i)); err != nil {
			return nil, err
		}
	}
	var err error
	if s.learnt, err = shaped.cover(0, float64(c.learnt())); err != nil {
		return nil, err
	}
	rest, err := shaped.cover(float64(c.learnt()), float64(c.D))
	if err != nil {
		return nil, err
	}
	trace, risk := totals(s.learnt)
	s.trace, s.unlearnt = totals(rest)
	s.trace += trace
	if !value.Finite(s.trace+s.unlearnt+risk) || s.trace > 1e50 || trace == 0 {
		return nil, fmt.Errorf(
			"the eigenvalues add up to %g over d = %d, and the target's risk to %g; both must be finite, the first above 0",
			s.trace,
			c.D,
			risk+s.unlearnt,
		)
	}
	return s, nil
}

func (m mode) check(i float64) error {
	switch {
	case !(m.sigma >= 0) || math.IsInf(m.sigma, 1):
		return fmt.Errorf("the spectrum is %g at i = %.0f, but must be finite and not negative", m.sigma, i)
	case !value.Finite(m.optimum):
		return fmt.Errorf("the signal is %g at i = %.0f, but must be finite", m.optimum, i)
	}
	return nil
}

// totals returns Σ σ and Σ σ·w*².
func totals(modes []mode) (trace, risk float64) {
	for _, m := range modes {
		trace += m.weight * m.sigma
		risk += m.risk()
	}
	return trace, risk
}

func (m mode) risk() float64 { return m.weight * m.sigma * m.optimum * m.optimum }

// Trace returns κ², the sum of the eigenvalues.
func (c *Config) Trace() float64 {
	if c.Shape != nil {
		return c.Shape.trace
	}
	return PowerSum(1/c.Nu, c.D)
}

// floor is the excess risk that lies outside the coordinates.
func (c *Config) floor() float64 {
	if c.Shape == nil {
		return 0
	}
	return c.Shape.unreachable / 2
}

// Bytes returns about how much memory it holds.
func (s *Shape) Bytes() int { return 24 * len(s.learnt) }
