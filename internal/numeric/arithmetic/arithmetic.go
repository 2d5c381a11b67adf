// Package arithmetic has the elementary functions of specs. Unlike those of package math, they give
// the same bits on every processor, which run ids depend on.
//
// Each product is converted to float64, since that forbids the compiler to fuse it with a sum.
package arithmetic

import "math"

// Exp returns e^x. It splits off a power of two, sums the series at a sixteenth of the rest, and squares four times.
func Exp(x float64) float64 {
	const ln2High, ln2Low = 0.69314718055966295651160180568695068359375, 0.28235290563031577122588448175013436e-12
	if !(math.Abs(x) < 750) {
		return math.Exp(x)
	}
	twos := math.RoundToEven(x * math.Log2E)
	rest := math.FMA(-twos, ln2Low, math.FMA(-twos, ln2High, x)) / 16
	lessOne := float64(rest * fusedHorner(rest, 1./40320, 1./5040, 1./720, 1./120, 1./24, 1./6, 1./2, 1))
	for range 3 {
		lessOne = float64(lessOne * (lessOne + 2))
	}
	return math.Ldexp(math.FMA(lessOne, lessOne+2, 1), int(twos))
}

// Log returns the natural logarithm, by the polynomial of fdlibm in s = f/(2+f), where x = 2^k·(1+f).
func Log(x float64) float64 {
	const ln2High, ln2Low = 6.93147180369123816490e-01, 1.90821492927058770002e-10
	if !(x > 0) || math.IsInf(x, 1) {
		return math.Log(x)
	}
	mantissa, exponent := math.Frexp(x)
	if mantissa < math.Sqrt2/2 {
		mantissa, exponent = 2*mantissa, exponent-1
	}
	f, k := mantissa-1, float64(exponent)
	s := f / (2 + f)
	square := s * s
	fourth := square * square
	odd := float64(square * horner(fourth, 1.479819860511658591e-01, 1.818357216161805012e-01,
		2.857142874366239149e-01, 6.666666666666735130e-01))
	even := float64(fourth * horner(fourth, 1.531383769920937332e-01, 2.222219843214978396e-01, 3.999999999940941908e-01))
	half := float64(0.5 * f * f)
	return float64(k*ln2High) - ((half - (float64(s*(half+(odd+even))) + float64(k*ln2Low))) - f)
}

// Log10 returns the decimal logarithm.
func Log10(x float64) float64 { return Log(x) * (1 / math.Ln10) }

// Log2 returns the binary logarithm, which is exact for a power of two.
func Log2(x float64) float64 {
	mantissa, exponent := math.Frexp(x)
	if mantissa == 0.5 {
		return float64(exponent - 1)
	}
	return float64(Log(mantissa)*(1/math.Ln2)) + float64(exponent)
}

// Pow returns x^y: the nearest whole power by repeated squaring, times the rest by Exp and Log.
func Pow(x, y float64) float64 {
	whole, part := math.Modf(math.Abs(y))
	// In these cases math.Pow only multiplies or takes a root, or the result is exact.
	if part == 0 || math.Abs(y) == 0.5 || !(x > 0) || math.IsInf(x, 1) || !(whole < 1<<50) {
		return math.Pow(x, y)
	}
	if part > 0.5 {
		whole, part = whole+1, part-1
	}
	product, twos := Exp(float64(part*Log(x))), 0
	factor, factorTwos := math.Frexp(x)
	for bits := int64(whole); bits > 0; bits /= 2 {
		if bits%2 == 1 {
			product, twos = product*factor, twos+factorTwos
		}
		var shift int
		factor, shift = math.Frexp(factor * factor)
		factorTwos = 2*factorTwos + shift
	}
	if y < 0 {
		product, twos = 1/product, -twos
	}
	return math.Ldexp(product, twos)
}

// fusedHorner evaluates a polynomial whose highest coefficient comes first, with one rounding in each step.
func fusedHorner(x float64, coefficients ...float64) float64 {
	sum := coefficients[0]
	for _, c := range coefficients[1:] {
		sum = math.FMA(sum, x, c)
	}
	return sum
}

// horner is fusedHorner with each product rounded before its sum.
func horner(x float64, coefficients ...float64) float64 {
	sum := coefficients[0]
	for _, c := range coefficients[1:] {
		sum = float64(sum*x) + c
	}
	return sum
}
