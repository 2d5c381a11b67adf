package leastsq

import (
	"math"

	"github.com/sweep/sweep/internal/numeric/arithmetic"
)

// PowerSum returns Σ i^(−s) over i = 1..d, to rounding. With s = 1/ν it is κ².
func PowerSum(s float64, d int64) float64 {
	const direct = 32
	sum := 0.0
	for i := min(d, direct); i >= 1; i-- {
		sum += arithmetic.Pow(float64(i), -s)
	}
	if d <= direct || s > 20 {
		return sum
	}
	return addPowers(sum, s, direct, float64(d))
}

// powerSumAfter returns Σ i^(−s) over i = after+1..d. A difference of two PowerSums would lose a small tail.
func powerSumAfter(s, after, d float64) float64 {
	direct := min(d-after, math.Ceil(32+4*min(s, 1000)))
	sum := 0.0
	for k := direct; k >= 1; k-- {
		sum += math.Pow(after+k, -s)
	}
	if after+direct >= d {
		return sum
	}
	return addPowers(sum, s, after+direct, d)
}

// addPowers adds Σ i^(−s) over i = after+1..d to sum, by the Euler–Maclaurin formula.
func addPowers(sum, s, after, d float64) float64 {
	span := arithmetic.Log(d / after)
	integral := span
	if s != 1 {
		integral = arithmetic.Pow(after, 1-s) * math.Expm1((1-s)*span) / (1 - s)
	}
	edge := func(x float64) float64 {
		correction, derivative := 0.5, -s/x
		for k, bernoulli := range []float64{1.0 / 12, -1.0 / 720, 1.0 / 30240, -1.0 / 1209600} {
			correction += bernoulli * derivative
			derivative *= (s + float64(2*k+1)) * (s + float64(2*k+2)) / (x * x)
		}
		return correction * math.Pow(x, -s)
	}
	return sum + integral + edge(d) - edge(after)
}
