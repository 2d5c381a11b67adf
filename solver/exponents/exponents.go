// Package exponents places a data set in the theory of the least-squares solvers, by estimating its r and ν.
package exponents

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
)

// A Spectrum is a least-squares problem in the eigenvectors of its covariance.
type Spectrum struct {
	Values    []float64 // the eigenvalues, largest first
	Optimum   []float64 // the coordinates of the best linear fit
	LeastRisk float64   // half its mean squared error
	Rows      int
}

// An Exponent is an estimate of ν or r from the modes From to To, counted from 1.
type Exponent struct {
	Value    float64 // NaN if the data do not support one
	From, To int
	R2       float64 // of the straight line in log-log; NaN if none was fitted
	Note     string
}

const (
	fewestModes  = 8
	straightR2   = 0.95
	mostBend     = 1.5  // the largest ratio between the slopes of the two halves
	rowsPerMode  = 10   // with fewer, sampling bends the spectrum's tail
	signalMargin = 4    // how far a band must stand above the noise to count
	wideError    = 0.05 // a standard error of r that earns a warning
)

// SafeStep returns a step size that the theorem allows at any batch size, for the largest ‖x‖² of the data.
func SafeStep(kappa2 float64) float64 { return 0.2 / kappa2 }

// Eigenvalue returns the power law σ_i = i^(−1/ν), without its constant.
func Eigenvalue(i, nu float64) float64 { return math.Pow(i, -1/nu) }

// Estimate fits σ_i ∝ i^(−1/ν) and w*_i² ∝ σ_i^(2r)/i. Both fits use bands of modes that are about equally
// wide in log i, so that the many late modes do not outvote the few early ones.
func Estimate(s Spectrum) (nu, r Exponent) {
	modes := min(len(s.Values), s.Rows/rowsPerMode)
	nu = Exponent{Value: math.NaN(), R2: math.NaN(), From: 1, To: modes}
	r = nu
	r.Note = "r has no meaning without a power-law spectrum"
	if modes < fewestModes {
		nu.Note = fmt.Sprintf("no power law can be told from %d usable eigenvalues; it takes %d, with %d rows for each",
			modes, fewestModes, rowsPerMode)
		return nu, r
	}
	var logIndex, logValue, logSource []float64
	for first := 1; first <= modes; {
		b := s.band(first, s.bandEnd(first, modes))
		if len(logSource) == len(logIndex) && b.clear {
			logSource = append(logSource, math.Log(b.source))
			r.To = b.last
		}
		logIndex = append(logIndex, b.logIndex)
		logValue = append(logValue, b.logValue)
		first = b.last + 1
	}
	half := len(logIndex) / 2
	whole := fitLine(logIndex, logValue)
	early := fitLine(logIndex[:half+1], logValue[:half+1])
	late := fitLine(logIndex[half:], logValue[half:])
	nu.R2 = whole.r2
	switch {
	case !(whole.slope <= -0.8):
		nu.Note = fmt.Sprintf("no power law of the theory: eigenvalues fall as i^%.2f, and ν ≤ 1 needs i^-1 or faster", whole.slope)
	case whole.r2 < straightR2 || late.slope/early.slope > mostBend || early.slope/late.slope > mostBend:
		nu.Note = fmt.Sprintf("no power law: the log-log slope bends from %.2f to %.2f", early.slope, late.slope)
	default:
		nu.Value = min(1, -1/whole.slope)
		r.fitRegularity(logValue[:len(logSource)], logSource)
	}
	return nu, r
}

func (r *Exponent) fitRegularity(logValue, logSource []float64) {
	if len(logSource) < 3 {
		r.Note = "too few modes of the target stand above the noise"
		return
	}
	source := fitLine(logValue, logSource)
	r.Value = source.slope / 2
	r.R2 = source.r2
	r.Note = ""
	switch {
	case source.standardError/2 > wideError:
		r.Note = fmt.Sprintf("the target's coefficients scatter widely about the power law, so the standard error is %.2f",
			source.standardError/2)
	case r.Value <= -0.5:
		r.Note = "below −½: the target is rougher than the theory allows"
	case r.Value < -0.05:
		r.Note = "below 0: this is a hard problem, on which one pass is too few"
	}
}

// bandEnd ends a band at a clear gap. Eigenvectors of equal eigenvalues can be turned into each other
// at will, so only their sum says anything of the target.
func (s Spectrum) bandEnd(first, modes int) int {
	gap := func(i int) float64 { return math.Log(s.Values[i-1]/s.Values[i]) * (float64(i) + 0.5) }
	earliest := first * 3 / 2
	latest := min(modes-1, earliest+max(3, earliest/3))
	widest := 0.0
	for i := earliest; i <= latest; i++ {
		widest = max(widest, gap(i))
	}
	for i := earliest; i < latest; i++ {
		if gap(i) >= widest/3 {
			return i
		}
	}
	if latest == modes-1 {
		return modes
	}
	return latest
}

// A band holds the means over some neighbouring modes.
type band struct {
	last               int
	logIndex, logValue float64
	source             float64 // i·w*², less the noise
	clear              bool    // it stands above the noise
}

func (s Spectrum) band(first, last int) band {
	b := band{last: last}
	noise := 2 * s.LeastRisk / float64(s.Rows)
	size := float64(last - first + 1)
	var energy, square, inverseIndex float64
	for i := first; i <= last; i++ {
		sigma, w := s.Values[i-1], s.Optimum[i-1]
		b.logIndex += math.Log(float64(i)) / size
		b.logValue += math.Log(sigma) / size
		energy += sigma * w * w / size
		square += w*w - noise/sigma
		inverseIndex += 1 / float64(i)
	}
	b.source = square / inverseIndex
	b.clear = energy > signalMargin*noise && b.source > 0
	return b
}

type line struct{ slope, standardError, r2 float64 }

func fitLine(x, y []float64) line {
	intercept, slope := stat.LinearRegression(x, y, nil, false)
	r2 := stat.RSquared(x, y, nil, intercept, slope)
	variance := max(0, 1-r2) * stat.Variance(y, nil) / stat.Variance(x, nil) / float64(len(x)-2)
	return line{slope, math.Sqrt(variance), r2}
}
