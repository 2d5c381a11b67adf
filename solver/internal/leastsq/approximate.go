package leastsq

import (
	"context"
	"math"

	"github.com/sweep/sweep/solver/internal/equivalent"
)

// HasEquivalent reports whether the deterministic equivalent covers the run's method.
func (c *Config) HasEquivalent() bool {
	return c.Decay == 0 && c.Method == Method{ModelSize: c.ModelSize} && c.Sampling != "shuffle"
}

// equivalentOn takes the modes that are learnt, and the risk of the others.
func (c *Config) equivalentOn(modes []mode, unlearnt, samples, features float64) *equivalent.Problem {
	const apart = 1 + 1e-9 // keeps a size off a threshold of interpolation, where the equations are singular
	p := &equivalent.Problem{Noise: c.Noise, Samples: samples * apart, Features: math.Inf(1)}
	if c.Sampling == "fresh" {
		p.Samples = math.Inf(1)
	}
	if features > 0 {
		p.Features = features * apart * apart
	}
	for _, m := range modes {
		p.Modes = append(p.Modes, equivalent.Mode{Sigma: m.sigma, Weight: m.weight, Risk: m.risk()})
	}
	if unlearnt > 0 {
		p.Modes = append(p.Modes, equivalent.Mode{Risk: unlearnt})
	}
	return p
}

// Equivalent returns the run's problem for random matrix theory.
func (c *Config) Equivalent() *equivalent.Problem {
	fine := *c
	fine.FineModes = true
	return c.equivalentOn(fine.modes(), c.unlearnt(float64(c.learnt()), float64(c.D)), float64(c.N), float64(c.Sketch))
}

func (c *Config) equivalentSteps(batch, count float64) equivalent.Steps {
	if c.Sampling == "full" {
		batch = math.Inf(1)
	}
	return equivalent.Steps{Gamma: c.Gamma, Count: count, Batch: batch, Kurtosis: c.kurtosis()}
}

// Approximate returns the deterministic equivalent of what SimulateTogether gives, for a run that [Config.HasEquivalent].
func Approximate(ctx context.Context, c *Config) (outcome Outcome, err error) {
	descent := c.Equivalent().Descend(c.equivalentSteps(float64(c.B), float64(c.T)), equivalent.Fine)
	if descent == nil {
		return Outcome{Diverged: true}, nil
	}
	for _, t := range LogSteps(c.T, c.Checkpoints) {
		if err := ctx.Err(); err != nil {
			return Outcome{}, err
		}
		tail := c.tailAt(t)
		at := Checkpoint{t, resolved(descent.Risk(float64(t-tail), float64(tail))), 0}
		at.LastRisk = at.ExcessRisk
		if tail > 1 {
			at.LastRisk = resolved(descent.Risk(float64(t-1), 1))
		}
		if c.Checkpoints > 0 {
			outcome.Curve = append(outcome.Curve, at)
		}
		outcome.Metrics = map[string]float64{"excess_risk": at.ExcessRisk, "last_risk": at.LastRisk}
	}
	c.addBounds(outcome.Metrics, c.modes())
	return outcome, nil
}

// EstimateRidge is [Config.Estimate] for ridge regression.
func (c *Config) EstimateRidge(size Size, lambda float64) float64 {
	modes, unlearnt := c.roughModes(size, 1/max(lambda, math.Pow(size.N, -1/c.Nu)))
	return c.equivalentOn(modes, unlearnt, size.N, 0).Ridge(lambda)
}
