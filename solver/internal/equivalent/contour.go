package equivalent

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/integrate/quad"
)

// An Accuracy says how finely contours and sums over the steps are sampled.
type Accuracy struct {
	spacing    float64 // of a contour's nodes, in the logarithm; the error is about exp(−5/spacing)
	reach      float64 // the inverse of how near a contour comes to its far end
	singly     float64 // steps that are summed one by one at each end of a range
	panelWidth float64 // in the logarithm of the steps beyond those
}

// Fine is for results, and Coarse for following a slope.
var (
	Fine   = Accuracy{spacing: 0.22, reach: 1e9, singly: 32, panelWidth: 1.2}
	Coarse = Accuracy{spacing: 0.45, reach: 1e4, singly: 4, panelWidth: 2}
)

// A node is one of the upper half of a contour, on which f(x) = Re Σ weight·f(z)/(z − x).
type node struct {
	z, weight complex128
	logRest   complex128 // log(1 − z)
}

// contour encloses the real numbers from 0 to below end. It serves (1 − x)^t for every t up to steps, since it is
// a hyperbola that passes 0 at a distance of 1/steps and is bent so that its arms meet at end.
func (a Accuracy) contour(steps, end float64) (nodes []node) {
	const angle = math.Pi / 4 // halfway between the spectrum and where the powers grow
	scale := 1 / max(steps, 8)
	for s := a.spacing / 2; scale*math.Exp(s) < a.reach; s += a.spacing {
		y := scaled(cmplx.Cosh(complex(s, angle))-1, scale)
		bend := inverse(1 + scaled(y, 1/end))
		slope := scaled(cmplx.Sinh(complex(s, angle)), scale) * bend * bend
		nodes = append(nodes, node{y * bend, slope * complex(0, a.spacing/math.Pi), log1p(-y * bend)})
	}
	return nodes
}

func log1p(z complex128) complex128 {
	if size(z) > 0.5 {
		return cmplx.Log(1 + z)
	}
	x, y := real(z), imag(z)
	return complex(math.Log1p(x*(2+x)+y*y)/2, math.Atan2(y, 1+x))
}

// power returns (1 − z)^t.
func (n *node) power(t float64) complex128 {
	if t*real(n.logRest) < -150 {
		return 0
	}
	return cmplx.Exp(scaled(n.logRest, t))
}

// powers returns the sum of (1 − z)^t over t = 0..count−1.
func (n *node) powers(count float64) complex128 {
	if x := scaled(n.logRest, count); size(x) < 1e-3 {
		return -x * (1 + x/2*(1+x/3*(1+x/4))) * inverse(n.z)
	}
	return (1 - n.power(count)) * inverse(n.z)
}

// eachStep samples the steps 0..count−1 for a sum whose terms are smooth in the logarithm of the distance from either end.
// It gives both distances, since each is exact only near its own end.
func (a Accuracy) eachStep(count float64, visit func(before, after, weight float64)) {
	if count <= 4*a.singly {
		for u := 0.0; u < count; u++ {
			visit(u, count-1-u, 1)
		}
		return
	}
	fromBothEnds := func(u, weight float64) {
		visit(u, count-1-u, weight)
		visit(count-1-u, u, weight)
	}
	for u := 0.0; u < a.singly; u++ {
		fromBothEnds(u, 1)
	}
	from := math.Log(a.singly - 0.5)
	span := math.Log((count-1)/2) - from
	panels := math.Ceil(span / a.panelWidth)
	var places, weights [3]float64
	quad.Legendre{}.FixedLocations(places[:], weights[:], 0, span/panels)
	for panel := 0.0; panel < panels; panel++ {
		for k, place := range places {
			u := math.Exp(from + panel*span/panels + place)
			fromBothEnds(u, weights[k]*u)
		}
	}
}
