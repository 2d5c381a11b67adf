package main

import (
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/sweep/sweep/internal/numeric/kernel/gen/series"
)

func (v isa) hash() {
	v.function("hash", "func(dst, src []uint64, mul, add uint64)")
	dst := base("dst")
	src := base("src")
	wordParam := func(name string) VecVirtual {
		low := XMM()
		VMOVQ(Load(Param(name), GP64()), low)
		return v.broadcast(low)
	}
	add := wordParam("add")
	mul := v.multiplier(wordParam("mul"))
	first := v.multiplier(v.load(word(0xbf58476d1ce4e5b9)))
	second := v.multiplier(v.load(word(0x94d049bb133111eb)))

	i := counter()
	loop(i, length("dst"), v.lanes, func() {
		x := v.load(element(src, i))
		shifted := v.vector()
		xorShift := func(by uint64) {
			VPSRLQ(Imm(by), x, shifted)
			VXORPD(shifted, x, x)
		}
		mul(x)
		VPADDQ(add, x, x)
		xorShift(30)
		first(x)
		xorShift(27)
		second(x)
		xorShift(31)
		VMOVUPD(x, element(dst, i))
	})
	finish()
}

// multiplier returns a function that multiplies words by a factor. AVX2 can multiply only their halves.
func (v isa) multiplier(factor VecVirtual) func(x VecVirtual) {
	if v == avx512 {
		return func(x VecVirtual) { VPMULLQ(factor, x, x) }
	}
	high := v.vector()
	VPSRLQ(Imm(32), factor, high)
	return func(x VecVirtual) {
		across, other := v.vector(), v.vector()
		VPSRLQ(Imm(32), x, across)
		VPMULUDQ(factor, across, across)
		VPMULUDQ(high, x, other)
		VPADDQ(other, across, across)
		VPSLLQ(Imm(32), across, across)
		VPMULUDQ(factor, x, x)
		VPADDQ(across, x, x)
	}
}

// A bundle is several vectors that go through the same instructions side by side,
// which hides the latency of long polynomials.
type bundle []VecVirtual

const bundleSize = 2

func (v isa) bundleOf(emit func(way int, out VecVirtual)) bundle {
	b := make(bundle, bundleSize)
	for way := range b {
		b[way] = v.vector()
		emit(way, b[way])
	}
	return b
}

// apply returns x op y, where y is a bundle or one operand for every way.
func (v isa) apply(op func(...Op), x bundle, y any) bundle {
	return v.bundleOf(func(way int, out VecVirtual) {
		if b, ok := y.(bundle); ok {
			op(b[way], x[way], out)
		} else {
			op(y.(Op), x[way], out)
		}
	})
}

// polynomial returns Σ coefficients[k]·x^k, by Horner's rule.
func (v isa) polynomial(x bundle, coefficients []float64) bundle {
	last := len(coefficients) - 1
	sum := v.bundleOf(func(_ int, out VecVirtual) { VMOVUPD(number(coefficients[last]), out) })
	for _, coefficient := range slices.Backward(coefficients[:last]) {
		c := v.load(number(coefficient))
		for way := range sum {
			VFMADD213PD(c, x[way], sum[way])
		}
	}
	return sum
}

func (v isa) oneToTwo(words bundle) bundle {
	return v.apply(VORPD, v.apply(VPSRLQ, words, Imm(12)), number(1))
}

// radius returns √(−2 ln u), with u = m·2^e, m near 1 and ln m = 2 artanh((m−1)/(m+1)).
func (v isa) radius(words bundle, logarithm []float64) bundle {
	f, two := v.oneToTwo(words), v.load(number(2))
	u := v.bundleOf(func(way int, out VecVirtual) { VSUBPD(f[way], two, out) })
	root := math.Float64bits(math.Sqrt(0.5))
	shifted := v.apply(VPADDQ, u, word(math.Float64bits(1)-root))
	m := v.apply(VPADDQ, v.apply(VANDPD, shifted, word(1<<52-1)), word(root))
	e := v.apply(VSUBPD, v.apply(VORPD, v.apply(VPSRLQ, shifted, Imm(52)), number(1<<52)), number(1<<52+1023))
	s := v.apply(VDIVPD, v.apply(VSUBPD, m, number(1)), v.apply(VADDPD, m, number(1)))
	square := v.apply(VMULPD, s, v.polynomial(v.apply(VMULPD, s, s), logarithm))
	return v.bundleOf(func(way int, out VecVirtual) {
		VFMADD231PD(number(-2*math.Ln2), e[way], square[way])
		VSQRTPD(square[way], out)
	})
}

func (v isa) normals(name string, pairs bool, terms series.Set) {
	v.function(name, "func(dst []float64, words []uint64, scale []float64)")
	dst := base("dst")
	words := base("words")
	scale := base("scale")
	half := length("dst")
	i := counter()
	if pairs {
		SHRQ(Imm(1), half)
	}
	j := clone(half)
	read := func(slice, index Register) bundle {
		return v.bundleOf(func(way int, out VecVirtual) { VMOVUPD(element(slice, index).Offset(way*v.bytes()), out) })
	}
	radii := func() bundle { return v.radius(read(words, i), terms.Logarithm) }
	if v == avx2 {
		// The radii wait in dst. With so short vectors, one loop would be a chain too long to overlap with the next.
		loop(i, half, bundleSize*v.lanes, func() {
			for way, x := range radii() {
				VMOVUPD(x, element(dst, i).Offset(way*v.bytes()))
			}
		})
		XORQ(i, i)
		radii = func() bundle { return read(dst, i) }
	}
	loop(i, half, bundleSize*v.lanes, func() {
		radius := radii()
		angle := v.apply(VMULPD, v.apply(VSUBPD, v.oneToTwo(read(words, j)), number(1.5)), number(math.Pi))
		square := v.apply(VMULPD, angle, angle)
		write := func(index Register, unit bundle) {
			for way, x := range v.apply(VMULPD, v.apply(VMULPD, unit, read(scale, index)), radius) {
				VMOVUPD(x, element(dst, index).Offset(way*v.bytes()))
			}
		}
		write(i, v.apply(VXORPD, v.polynomial(square, terms.Cosine), v.apply(VPSLLQ, read(words, j), Imm(63))))
		if pairs {
			write(j, v.apply(VMULPD, v.polynomial(square, terms.Sine), angle))
		}
		ADDQ(U32(bundleSize*v.lanes), j)
	})
	finish()
}
