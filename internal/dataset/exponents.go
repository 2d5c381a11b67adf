package dataset

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
)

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
	mostBend     = 1.5 // the largest ratio between the slopes of the two halves
	rowsPerMode  = 10  // fewer, and sampling bends the spectrum's tail
	signalMargin = 4   // how far a band must stand above the noise to count
)

// Exponents fits σ_i ∝ i^(−1/ν) and w*_i² ∝ σ_i^(2r)/i. Both fits use bands of modes that are equally
// wide in log i: the many late modes do not outvote the few early ones, and neighbours whose
// eigenvectors mix in a finite sample are pooled.
func (s *Spectrum) Exponents(rows int) (nu, r Exponent) {
	modes := min(len(s.Values), rows/rowsPerMode)
	nu = Exponent{Value: math.NaN(), R2: math.NaN(), From: 1, To: modes}
	r = nu
	r.Note = "r has no meaning without a power-law spectrum"
	if modes < fewestModes {
		nu.Note = fmt.Sprintf("no power law can be told from %d usable eigenvalues; it takes %d, with %d rows for each", modes, fewestModes, rowsPerMode)
		return nu, r
	}
	var logIndex, logValue, logSource []float64
	for first := 1; first <= modes; {
		last := min(modes, max(first, first*3/2))
		var index, eigenvalue, energy, source float64
		noise, size := 2*s.LeastRisk/float64(rows), float64(last-first+1)
		for i := first; i <= last; i++ {
			sigma, w := s.Values[i-1], s.Optimum[i-1]
			index, eigenvalue = index+math.Log(float64(i))/size, eigenvalue+math.Log(sigma)/size
			energy, source = energy+sigma*w*w/size, source+(w*w-noise/sigma)*float64(i)/size
		}
		if len(logSource) == len(logIndex) && energy > signalMargin*noise && source > 0 {
			logSource, r.To = append(logSource, math.Log(source)), last
		}
		logIndex, logValue = append(logIndex, index), append(logValue, eigenvalue)
		first = last + 1
	}
	slope, r2 := line(logIndex, logValue)
	half := len(logIndex) / 2
	early, _ := line(logIndex[:half+1], logValue[:half+1])
	late, _ := line(logIndex[half:], logValue[half:])
	switch nu.R2 = r2; {
	case slope > -0.8:
		nu.Note = fmt.Sprintf("no power law of the theory: eigenvalues fall as i^%.2f, and ν ≤ 1 needs i^-1 or faster", slope)
	case r2 < straightR2 || late/early > mostBend || early/late > mostBend:
		nu.Note = fmt.Sprintf("no power law: the log-log slope bends from %.2f to %.2f", early, late)
	default:
		nu.Value = min(1, -1/slope)
		r.Note = "too few modes of the target stand above the noise"
		if len(logSource) >= 3 {
			slope, r.R2 = line(logValue[:len(logSource)], logSource)
			r.Value, r.Note = slope/2, ""
		}
		if r.Value < -0.05 {
			r.Note = "below 0: the target is rougher than the theory allows"
		} else if r.R2 < straightR2 && r.Value > 0.05 {
			r.Note = "the target's coefficients scatter widely about the power law"
		}
	}
	return nu, r
}

func line(x, y []float64) (slope, r2 float64) {
	intercept, slope := stat.LinearRegression(x, y, nil, false)
	return slope, stat.RSquared(x, y, nil, intercept, slope)
}
