package main

import (
	"math"
	"slices"

	"github.com/sweep/sweep/internal/numeric/kernel/gen/series"
)

// ways is how many vectors go through the same instructions side by side, which hides the latency of long polynomials.
const ways = 4

// withConstant emits body for each way.
func withConstant(bits uint64, body func(way int, c vect)) {
	scoped(func() {
		c := constantBits(bits)
		for way := range ways {
			body(way, c)
		}
	})
}

func inPlace(op func(dst, a, b vect), xs []vect, by float64) {
	withConstant(math.Float64bits(by), func(way int, c vect) { op(xs[way], xs[way], c) })
}

func bitwise(name string) func(dst, a, b vect) {
	return func(dst, a, b vect) { emit("%s %s, %s, %s", name, b.bytes(), a.bytes(), dst.bytes()) }
}

func addWholes(dst, a, b vect) { emit("VADD %v, %v, %v", b, a, dst) }

// polynomial returns Σ coefficients[k]·x^k, by Horner's rule.
func polynomial(xs []vect, coefficients []float64) []vect {
	last := len(coefficients) - 1
	sums := newVects(ways)
	withConstant(math.Float64bits(coefficients[last]), func(way int, c vect) { move(sums[way], c) })
	for _, coefficient := range slices.Backward(coefficients[:last]) {
		withConstant(math.Float64bits(coefficient), func(way int, c vect) {
			multiply(sums[way], sums[way], xs[way])
			add(sums[way], sums[way], c)
		})
	}
	return sums
}

func products(as, bs []vect) []vect {
	out := newVects(ways)
	for way := range out {
		multiply(out[way], as[way], bs[way])
	}
	return out
}

func oneToTwo(words []vect) {
	for _, w := range words {
		emit("VUSHR $12, %v, %[1]v", w)
	}
	inPlace(bitwise("VORR"), words, 1)
}

// radius turns words into √(−2 ln u), with u = m·2^e, m near 1 and ln m = 2 artanh((m−1)/(m+1)).
func radius(xs []vect, logarithm []float64) {
	root := math.Float64bits(math.Sqrt(0.5))
	oneToTwo(xs)
	withConstant(math.Float64bits(2), func(way int, two vect) { subtract(xs[way], two, xs[way]) })
	withConstant(math.Float64bits(1)-root, func(way int, c vect) { addWholes(xs[way], xs[way], c) })
	s, sums := newVects(ways), newVects(ways)
	withConstant(1<<52-1, func(way int, c vect) { bitwise("VAND")(s[way], xs[way], c) })
	withConstant(root, func(way int, c vect) { addWholes(s[way], s[way], c) })
	withConstant(math.Float64bits(1), func(way int, one vect) {
		add(sums[way], s[way], one)
		subtract(s[way], s[way], one)
		divide(s[way], s[way], sums[way])
		emit("VUSHR $52, %v, %[1]v", xs[way])
	})
	inPlace(bitwise("VORR"), xs, 1<<52)
	inPlace(subtract, xs, 1<<52+1023)
	inPlace(multiply, xs, -2*math.Ln2)
	for way, sum := range polynomial(products(s, s), logarithm) {
		addProduct(xs[way], s[way], sum)
		squareRoot(xs[way])
	}
}

func normals()      { boxMuller("normals", true, series.Economical) }
func firstNormals() { boxMuller("firstNormals", false, series.Taylor) }

func boxMuller(name string, pairs bool, terms series.Set) {
	function(name, false, "dst []float64", "words []uint64", "scale []float64")
	dst := base("dst")
	words := base("words")
	scale := base("scale")
	half := length("dst")
	if pairs {
		emit("LSR $1, %v", half)
	}
	secondHalf := func(first word) word {
		second := newWord()
		emit("ADD %v<<3, %v, %v", half, first, second)
		return second
	}
	secondDst := secondHalf(dst)
	secondWords := secondHalf(words)
	secondScale := secondHalf(scale)
	countDown(half, 2*ways, func() {
		radii := take(words, ways)
		scoped(func() { radius(radii, terms.Logarithm) })
		angles := take(secondWords, ways)
		signs := newVects(ways)
		for way, sign := range signs {
			emit("VSHL $63, %v, %v", angles[way], sign)
		}
		oneToTwo(angles)
		inPlace(subtract, angles, 1.5)
		inPlace(multiply, angles, math.Pi)
		squares := products(angles, angles)
		write := func(dst, scale word, coefficients []float64, finish func(unit vect, way int)) {
			scoped(func() {
				units := polynomial(squares, coefficients)
				scales := take(scale, ways)
				for way, unit := range units {
					finish(unit, way)
					multiply(unit, unit, scales[way])
					multiply(unit, unit, radii[way])
				}
				put(dst, units...)
			})
		}
		write(dst, scale, terms.Cosine, func(unit vect, way int) { bitwise("VEOR")(unit, unit, signs[way]) })
		if pairs {
			write(secondDst, secondScale, terms.Sine, func(unit vect, way int) { multiply(unit, unit, angles[way]) })
		}
	})
	emit("RET")
}
