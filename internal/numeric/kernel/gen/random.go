package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func hashKernel() {
	v := avx512
	v.function("hash", "func(dst, src []uint64, mul, add uint64)")
	dst := base("dst")
	src := base("src")
	i := counter()
	mul, add := ZMM(), ZMM()
	VPBROADCASTQ(Load(Param("mul"), GP64()), mul)
	VPBROADCASTQ(Load(Param("add"), GP64()), add)
	first := v.load(word(0xbf58476d1ce4e5b9))
	second := v.load(word(0x94d049bb133111eb))
	loop(i, length("dst"), v.lanes, func() {
		x, shifted := v.load(element(src, i)), ZMM()
		xorShift := func(by uint64) {
			VPSRLQ(Imm(by), x, shifted)
			VPXORQ(shifted, x, x)
		}
		VPMULLQ(mul, x, x)
		VPADDQ(add, x, x)
		xorShift(30)
		VPMULLQ(first, x, x)
		xorShift(27)
		VPMULLQ(second, x, x)
		xorShift(31)
		VMOVUPD(x, element(dst, i))
	})
	finish()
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

// series returns Σ coefficient(k)·x^k for k below terms, by Horner's rule.
func (v isa) series(x bundle, terms int, coefficient func(k int) float64) bundle {
	sum := v.bundleOf(func(_ int, out VecVirtual) { VMOVUPD(number(coefficient(terms-1)), out) })
	for k := terms - 2; k >= 0; k-- {
		c := v.load(number(coefficient(k)))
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
func (v isa) radius(words bundle) bundle {
	f, two := v.oneToTwo(words), v.load(number(2))
	u := v.bundleOf(func(way int, out VecVirtual) { VSUBPD(f[way], two, out) })
	root := math.Float64bits(math.Sqrt(0.5))
	shifted := v.apply(VPADDQ, u, word(math.Float64bits(1)-root))
	m := v.apply(VPADDQ, v.apply(VANDPD, shifted, word(1<<52-1)), word(root))
	e := v.apply(VSUBPD, v.apply(VORPD, v.apply(VPSRLQ, shifted, Imm(52)), number(1<<52)), number(1<<52+1023))
	s := v.apply(VDIVPD, v.apply(VSUBPD, m, number(1)), v.apply(VADDPD, m, number(1)))
	square := v.apply(VMULPD, s, v.series(v.apply(VMULPD, s, s), 10, func(k int) float64 { return -4 / float64(2*k+1) }))
	return v.bundleOf(func(way int, out VecVirtual) {
		VFMADD231PD(number(-2*math.Ln2), e[way], square[way])
		VSQRTPD(square[way], out)
	})
}

func (v isa) normals(name string, pairs bool) {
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
	taylor := func(first int) func(int) float64 {
		return func(k int) float64 { return float64(1-k%2*2) / math.Gamma(float64(2*k+first+1)) }
	}
	loop(i, half, bundleSize*v.lanes, func() {
		radius := v.radius(read(words, i))
		angle := v.apply(VMULPD, v.apply(VSUBPD, v.oneToTwo(read(words, j)), number(1.5)), number(math.Pi))
		square := v.apply(VMULPD, angle, angle)
		write := func(index Register, unit bundle) {
			for way, x := range v.apply(VMULPD, v.apply(VMULPD, unit, read(scale, index)), radius) {
				VMOVUPD(x, element(dst, index).Offset(way*v.bytes()))
			}
		}
		write(i, v.apply(VXORPD, v.series(square, 11, taylor(0)), v.apply(VPSLLQ, read(words, j), Imm(63))))
		if pairs {
			write(j, v.apply(VMULPD, v.series(square, 10, taylor(1)), angle))
		}
		ADDQ(U32(bundleSize*v.lanes), j)
	})
	finish()
}
