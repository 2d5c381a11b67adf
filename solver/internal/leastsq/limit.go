package leastsq

import "math"

// Powers describes a family of runs on the synthetic problem by the exponents with which their settings grow.
// The dimension is taken to be so large that it does not matter.
type Powers struct {
	R, Nu, Decay float64
	Method       Method  // for which of its parts are present; their sizes do not count
	Outline      Outline // of its anneal
	Noiseless    bool
	Sketched     bool // the model, of the size ModelSize, sees random features
	Sampling     string

	N, B, T, Gamma, Noise  float64
	L, BeforeTail          float64 // BeforeTail is that of T − L
	WeightDecay, ModelSize float64
	EMA                    float64
}

// slack is how far two measured exponents may differ and still count as one.
const slack = 0.01

// Horizon returns the exponent of Γ, the sum of the step sizes. Modes with σ above 1/Γ are learnt.
func (p Powers) Horizon() float64 { return max(0, p.Gamma+max(0, 1-p.Decay)*p.T) }

// Limit returns the exponent of the excess risk, which is that of its largest part, or NaN if it is not known.
func (p Powers) Limit() float64 {
	horizon := p.Horizon()
	if p.Gamma > slack || p.Noise > slack || p.WeightDecay > slack || math.IsNaN(p.Outline.Fade) {
		return math.NaN()
	}
	if p.Method.EMA > 0 {
		if p.EMA > p.T-slack {
			return 0 // the average keeps a share of the start for good
		}
		p.L, p.BeforeTail = p.EMA, p.T
	}
	if horizon < slack {
		return 0
	}
	smoothness := 2*p.R + 1
	limit := p.forgetting(smoothness)
	cutoff := p.cutoff()
	if p.Method.WeightDecay > 0 {
		limit = max(limit, min(smoothness, 2)*p.WeightDecay)
	}
	if p.Method.ModelSize > 0 {
		limit = max(limit, -smoothness*p.ModelSize/p.Nu)
	}
	if p.Sketched && p.R > 0 {
		// Random features blur a smooth target over the modes that are not yet learnt.
		limit = max(limit, -p.ModelSize-(1-p.Nu)*cutoff)
	}
	lateNoise := p.lateNoise(cutoff)
	if !p.Noiseless {
		limit = max(limit, lateNoise)
	}
	switch early := p.earlyNoise(); {
	case cutoff > horizon-slack:
		limit = max(limit, early)
	case early > limit && p.beforeAverage() < cutoff+slack:
		return math.NaN() // the cut-off damps that noise by a power that is not worked out
	}
	if !p.reusesSamples() {
		return limit
	}
	// Samples that are used again leave their own noise in each learnt mode.
	sampleNoise := 2*p.Noise + p.Nu*cutoff - p.N
	switch {
	case p.Noiseless, p.FitsNoise():
		return math.NaN() // the run comes to interpolate its samples
	case p.Sampling == "shuffle" && lateNoise > sampleNoise+slack && lateNoise >= limit:
		return math.NaN() // the noise of shuffled batches partly cancels over each pass
	}
	return max(limit, sampleNoise)
}

// cutoff returns the exponent of 1/σ for the last mode that is learnt.
func (p Powers) cutoff() float64 {
	cutoff := p.Horizon()
	if p.Method.WeightDecay > 0 {
		cutoff = min(cutoff, -p.WeightDecay)
	}
	if p.Method.ModelSize > 0 {
		cutoff = min(cutoff, p.ModelSize/p.Nu)
	}
	return cutoff
}

func (p Powers) reusesSamples() bool {
	return p.Sampling != "fresh" && (p.Sampling != "shuffle" || p.B+p.T >= p.N+slack)
}

// FitsNoise reports whether a run learns about as many modes as it has noisy samples, which it uses again.
func (p Powers) FitsNoise() bool {
	return p.reusesSamples() && !p.Noiseless && p.Nu*p.cutoff() > p.N-slack
}

// rise returns k, where the step grows like t^k early in the run.
func (p Powers) rise() float64 {
	rise := -p.Decay
	if p.Method.Warmup > 0 {
		rise++
	}
	if p.Outline.Rises {
		rise++
	}
	return rise
}

// beforeAverage returns the exponent of the sum of the steps before the average starts.
func (p Powers) beforeAverage() float64 {
	return max(0, p.Horizon()-(1+p.rise())*(p.T-p.BeforeTail))
}

// forgetting returns what is left of an error that the last iterate forgets like Γ^(−smoothness).
// An average forgets no faster than it dilutes its early iterates.
func (p Powers) forgetting(smoothness float64) float64 {
	dilution := 2 / (1 + p.rise())
	if smoothness <= dilution {
		return -smoothness * p.Horizon()
	}
	return -dilution*p.Horizon() - (smoothness-dilution)*p.beforeAverage()
}

// lateNoise returns the variance that the labels leave. The modes near σ = x^(−z) number x^(νz).
// Each has the variance 1/(b·m), where m is the larger of L and the steps that the mode remembers.
func (p Powers) lateNoise(cutoff float64) float64 {
	fade := p.Outline.Fade
	at := func(z float64) float64 {
		memory := p.T - (p.Horizon()-z)*fade
		return 2*p.Noise + p.Nu*z - p.B - max(p.L, memory)
	}
	largest := max(at(0), at(cutoff))
	if corner := p.Horizon() - (p.T-p.L)/fade; corner > 0 && corner < cutoff {
		largest = max(largest, at(corner))
	}
	return largest
}

// earlyNoise returns what is left of the noise from the start of the run, when the residuals are still large.
func (p Powers) earlyNoise() float64 {
	// That lasts until the steps add up to 1, and the sum of their squares is then the inverse of their number.
	squares := p.Horizon()/(1+p.rise()) - p.T
	if p.rise() < -0.5 {
		squares = 2 * p.Gamma // the first steps outweigh all others
	}
	return squares - p.B + p.forgetting(2-p.Nu)
}
