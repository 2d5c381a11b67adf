package solver

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver/internal/leastsq"
)

// sizeOf returns the counts of a run, for the given metric.
func sizeOf(v Values, metric string) (*leastsq.Config, leastsq.Size) {
	c := stepConfig(v)
	size := leastsq.Size{B: v.Float("b"), T: v.Float("T"), L: v.Float("L"), D: v.Float("d"), ModelSize: v.Float("model_size")}
	size.N = v.Float("n")
	size.L = cmp.Or(size.L, size.T)
	if metric == "last_risk" {
		c.EMA, size.L = 0, 1
	}
	return c, size
}

// A riskOf estimates a run's risk in a dimension d, which may be infinite.
type riskOf func(v Values, d float64) float64

func stepRisk(metric string, asIfFresh bool) riskOf {
	return func(v Values, d float64) float64 {
		c, size := sizeOf(v, metric)
		if asIfFresh {
			c.Sampling = "fresh"
		}
		size.D = d
		return c.Estimate(size)
	}
}

// truncation says by how much the finite dimension moves the slope, if that is enough to matter.
func truncation(s Series, risk riskOf) string {
	const visible = 0.02
	var logX, logRatio []float64 // of the risk with an unlimited d to the risk as it was run
	for _, point := range s.Points {
		logX = append(logX, math.Log(point.X))
		logRatio = append(logRatio, math.Log(risk(point.Params, math.Inf(1))/risk(point.Params, point.Params.Float("d"))))
	}
	_, shift := stat.LinearRegression(logX, logRatio, nil, false)
	if value.Finite(shift) && math.Abs(shift) > visible {
		return fmt.Sprintf("d is too small: a larger one would move the slope by %+.2f", shift)
	}
	return ""
}

const mostDecades = 40 // of X, and of the steps, beyond which an estimate loses its smallest modes

// neededSize continues the settings as powers from the anchor, and finds from where their slope stays near the limit.
func neededSize(anchor SeriesPoint, powers leastsq.Powers, metric string, limit, tolerance float64) *float64 {
	stepsReachIt := math.Log10(anchor.X) + (mostDecades-math.Log10(anchor.Params.Float("T")))/max(1, powers.T)
	topDecade := min(mostDecades, math.Round(stepsReachIt))
	sampling := "fresh"
	logRisk := func(decade float64) float64 {
		c, size := sizeOf(anchor.Params, metric)
		c.Sampling = sampling
		grown := func(exponent float64) float64 { return math.Pow(math.Pow(10, decade)/anchor.X, exponent) }
		steps := size.T * grown(powers.T)
		before := (size.T - size.L) * grown(powers.BeforeTail)
		tail := size.L * grown(powers.L)
		if size.L > size.T-size.L {
			tail = steps - before
		}
		c.Gamma *= grown(powers.Gamma)
		c.Noise *= grown(powers.Noise)
		c.WeightDecay *= grown(powers.WeightDecay)
		if c.EMA > 0 {
			c.EMA = max(1, c.EMA*grown(powers.EMA))
		}
		return math.Log10(c.Estimate(leastsq.Size{
			N: max(1, size.N*grown(powers.N)),
			B: max(1, size.B*grown(powers.B)), T: steps, L: tail, D: math.Inf(1), ModelSize: size.ModelSize * grown(powers.ModelSize),
		}))
	}
	needed := settledFrom(topDecade, limit, tolerance, logRisk)
	if c := stepConfig(anchor.Params); c.Sampling != "fresh" && c.HasEquivalent() {
		// The equivalent costs more, so it starts a few decades above where fresh samples have settled.
		if needed != nil {
			topDecade = min(topDecade, math.Ceil(math.Log10(*needed))+5)
		}
		sampling = c.Sampling
		return settledFrom(topDecade, limit, tolerance, logRisk)
	}
	return needed
}

// settledFrom walks down by decades until the slope leaves the tolerance. It returns nil if that is so already at the top.
func settledFrom(topDecade, limit, tolerance float64, logRisk func(decade float64) float64) *float64 {
	above := logRisk(topDecade)
	offAbove := math.NaN()
	striding := true
	for decade := topDecade - 1; decade >= 0; decade-- {
		// Far out, where decades cost most, the slope nears its limit from one side. Several that together stay close are taken at once.
		const stride, farOut = 6, 10
		if striding && offAbove <= tolerance/10 && decade+1-stride >= farOut {
			below := logRisk(decade + 1 - stride)
			off := math.Abs(above - below - stride*limit)
			if striding = off <= tolerance/5; striding {
				decade -= stride - 1
				above = below
				continue
			}
		}
		here := logRisk(decade)
		off := math.Abs(above - here - limit)
		switch {
		case off <= tolerance:
			above, offAbove = here, off
		case math.IsNaN(offAbove):
			return nil
		case math.IsNaN(off):
			return new(math.Pow(10, decade+1))
		default:
			// Each slope belongs to the middle of its decade.
			return new(twoDigits(math.Pow(10, decade+0.5+(off-tolerance)/(off-offAbove))))
		}
	}
	return new(1.0)
}

// twoDigits rounds a size up to two significant digits.
func twoDigits(x float64) float64 {
	unit := math.Pow10(max(0, int(math.Log10(x))-1))
	return math.Ceil(x/unit) * unit
}

// limitFarOut follows settings that are no powers to the largest sizes. It returns the slope there if that has come to rest,
// or where it is heading if it creeps as under a power of the logarithm. A change that grows is a term that is still to take over.
func limitFarOut(points []SeriesPoint, risk riskOf) *float64 {
	const (
		stretch = 4      // points
		atRest  = 0.004  // what a logarithm may still add to the slope
		blur    = 0.0002 // of a slope, by the error of an estimate
	)
	last := len(points) - 1
	if last < 3*stretch || points[last].X < farEnough {
		return nil
	}
	var slopes, nearness [3]float64 // the second is 1/log X
	for k := range slopes {
		from, to := points[last-(3-k)*stretch], points[last-(2-k)*stretch]
		slopes[k] = math.Log(risk(to.Params, math.Inf(1))/risk(from.Params, math.Inf(1))) / math.Log(to.X/from.X)
		nearness[k] = 2 / math.Log(to.X*from.X)
	}
	heading := func(k int) float64 {
		return slopes[k] + (slopes[k]-slopes[k-1])*nearness[k]/(nearness[k-1]-nearness[k])
	}
	switch {
	case !(math.Abs(slopes[2]-slopes[1]) <= math.Abs(slopes[1]-slopes[0])+blur):
		return nil
	case math.Abs(heading(2)-slopes[2]) <= atRest:
		return &slopes[2]
	case math.Abs(heading(2)-heading(1)) <= atRest/2:
		return new(heading(2))
	}
	return nil
}
