// Package series holds the polynomials from which the vector kernels make normal numbers.
package series

import "math"

// A Set has the coefficients of three polynomials in x², the constant first.
type Set struct {
	Cosine    []float64 // cos x, for |x| ≤ π/2
	Sine      []float64 // sin x / x, likewise
	Logarithm []float64 // −4·artanh x / x, for |x| ≤ 3 − √8
}

// Taylor is exact to rounding. It makes the label noise, which is one number for a whole sample.
var Taylor = Set{
	Cosine:    terms(11, func(k int) float64 { return float64(1-k%2*2) / math.Gamma(float64(2*k+1)) }),
	Logarithm: terms(10, func(k int) float64 { return -4 / float64(2*k+1) }),
}

// Economical interpolates each function at Chebyshev's nodes in x². It is right to thirteen digits, with two thirds of the terms.
var Economical = Set{
	Cosine: []float64{
		0.9999999999999978,
		-0.499999999999887,
		0.04166666666573909,
		-0.0013888888859559286,
		2.4801582710400137e-05,
		-2.75569267102552e-07,
		2.0858079460452487e-09,
		-1.1005367719260762e-11,
	},
	Sine: []float64{
		0.9999999999999496,
		-0.16666666666467153,
		0.008333333320381314,
		-0.00019841266686950886,
		2.7556953201090336e-06,
		-2.503027830476107e-08,
		1.5411353960495754e-10,
	},
	Logarithm: []float64{
		-3.999999999999891,
		-1.3333333335941508,
		-0.7999998974607501,
		-0.5714433416947552,
		-0.44348473697942886,
		-0.39216040391921064,
	},
}

func terms(count int, coefficient func(k int) float64) (all []float64) {
	for k := range count {
		all = append(all, coefficient(k))
	}
	return all
}
