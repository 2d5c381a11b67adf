// Package convex runs online, stochastic and full gradient descent on a ball.
package convex

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/stat"
)

// A loss is a convex function of the prediction p, for a target y.
type loss struct {
	value func(p, y float64) float64
	slope func(p, y float64) float64 // a subgradient
	// smooth gives the value and two derivatives of a twice differentiable loss within about mu of this one.
	smooth func(p, y, mu float64) (value, slope, curvature float64)
	// conjugate is sup over p of a·p − value(p, y), for a slope a that smooth can return.
	conjugate func(a, y float64) float64
}

var losses = map[string]loss{
	"squared": {
		value:     func(p, y float64) float64 { return (p - y) * (p - y) / 2 },
		slope:     func(p, y float64) float64 { return p - y },
		smooth:    func(p, y, _ float64) (float64, float64, float64) { return (p - y) * (p - y) / 2, p - y, 1 },
		conjugate: func(a, y float64) float64 { return a*a/2 + a*y },
	},
	"absolute": {
		value: func(p, y float64) float64 { return math.Abs(p - y) },
		slope: func(p, y float64) float64 { return float64(cmp.Compare(p, y)) },
		// The barrier form, min over t of t − μ·log(t² − e²), on which Newton's method converges fast.
		smooth: func(p, y, mu float64) (float64, float64, float64) {
			root := math.Sqrt((p-y)*(p-y) + mu*mu)
			t := mu + root
			return t - mu*math.Log(t), (p - y) / t, mu / (t * root)
		},
		conjugate: func(a, y float64) float64 { return a * y },
	},
	"logistic": {
		value: logistic,
		slope: func(p, y float64) float64 { return -y / (1 + math.Exp(y*p)) },
		smooth: func(p, y, _ float64) (float64, float64, float64) {
			q := 1 / (1 + math.Exp(y*p))
			return logistic(p, y), -y * q, q * (1 - q)
		},
		conjugate: func(a, y float64) float64 { return -stat.Entropy([]float64{-a * y, 1 + a*y}) },
	},
}

func logistic(p, y float64) float64 { return max(0, -y*p) + math.Log1p(math.Exp(-math.Abs(p))) }
