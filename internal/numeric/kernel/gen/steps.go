package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// signSteps takes two steps in each pass over u, which halves both the traffic to memory and the
// number of sums across lanes that a step must wait for. With a, b this pair's signs and c, d the next's:
//
//   - u is held as v = u∘a, so that the update is v ← v − σ∘(g_a + g_b·a∘b);
//   - a flip by a∘c turns v into u∘c, whose plain sum is ⟨u,c⟩, and whose sum under c∘d is ⟨u,d⟩;
//   - the second residual is corrected for the first step by g_c·⟨σ,c∘d⟩.
//
// A product of signs is an exclusive or of bits.
type stepper struct {
	signBlock
	rotation         *rotation // nil where write masks or tables apply every sign
	u, sigma, n, s   Register
	toProducts       Register // from a word of bits to its place in scratch
	sigmaSum, negate VecVirtual

	dotFirst, dotSecond, overlap VecVirtual // what a pass leaves for the next pair
	like, unlike                 VecVirtual // AVX-512: g_a ± g_b. AVX2: g_a and g_b.
}

func (v isa) signSteps(name string, rotating bool) {
	v.function(name, "func(u, sigma []float64, bits, scratch []uint64, stride int, coef, gamma []float64)")
	k := stepper{
		signBlock: v.signBlock(), u: base("u"), sigma: base("sigma"), n: length("u"),
		dotFirst: v.vector(), dotSecond: v.vector(), overlap: v.vector(), like: v.vector(), unlike: v.vector(),
	}
	if v == avx512 {
		k.sigmaSum = v.sumOf(k.sigma, k.n)
		k.negate = v.load(word(1 << 63))
	}
	if rotating {
		k.rotation = newRotation()
	}
	k.toProducts = base("scratch")
	SUBQ(k.bits, k.toProducts)
	k.multiplySigns()
	k.s = counter()
	k.pass(false, true)
	SUBQ(Imm(2), k.count)
	loop(k.s, k.count, 2, func() {
		k.solve(true)
		k.pass(true, true)
		ADDQ(Imm(16), k.bits)
	})
	single, solved := newLabel(), newLabel()
	CMPQ(k.s, k.count)
	JG(LabelRef(single))
	k.solve(true)
	JMP(LabelRef(solved))
	Label(single)
	k.solve(false)
	Label(solved)
	k.pass(true, false)
	finish()
}

// solve finds and stores the coefficients of a pair of samples, or of a last one.
func (k stepper) solve(pair bool) {
	coef, gammas := base("coef"), base("gamma") // loaded here, since a pass needs every register
	residual := func(dot VecVirtual, offset int) (g, gamma VecVirtual) {
		gamma = k.broadcast(element(gammas, k.s).Offset(offset))
		g = k.broadcast(element(coef, k.s).Offset(offset))
		VMULPD(gamma, g, g)
		VFMSUB231PD(gamma, dot, g)
		return g, gamma
	}
	first, _ := residual(k.dotFirst, 0)
	VMOVSD(first.AsX(), element(coef, k.s))
	second := k.zeros(1)[0]
	if pair {
		var gamma VecVirtual
		second, gamma = residual(k.dotSecond, 8)
		VMULPD(k.overlap, gamma, gamma)
		VFNMADD231PD(gamma, first, second)
		VMOVSD(second.AsX(), element(coef, k.s).Offset(8))
	}
	if k.isa == avx512 {
		VADDPD(second, first, k.like)
		VSUBPD(second, first, k.unlike)
		if k.rotation != nil {
			VUNPCKLPD(k.unlike, k.like, k.like)
		}
	} else {
		VMOVAPD(first, k.like)
		VMOVAPD(second, k.unlike)
	}
}

// multiplySigns writes a∘c in the place of each a, and a∘b in that of each b.
func (k stepper) multiplySigns() {
	k.overWords(k.n, func(_ Register, word Mem) {
		s, at := counter(), Mem{Base: clone(word.Base)}
		loop(s, k.count, k.lanes, func() {
			bits := k.load(at)
			others := k.load(at.Offset(16))
			VUNPCKLPD(bits, others, others)
			VXORPD(bits, others, others)
			VMOVUPD(others, at.Idx(k.toProducts, 1))
			ADDQ(Imm(uint64(k.bytes())), at.Base)
		})
	})
}

// operand returns a word of signs in the form that the instruction set applies best.
func (k stepper) operand(word Mem) Op {
	if k.isa == avx512 {
		return word
	}
	bits := GP64()
	MOVQ(word, bits)
	return bits
}

// pass goes over u once. The first has no update to make, and the last nothing to measure.
func (k stepper) pass(update, measure bool) {
	ways := k.lanes / 2
	sums := k.zeros(ways)
	signed := k.zeros(ways)
	overlaps := k.zeros(2)
	k.overWords(k.n, func(i Register, word Mem) {
		var within, flip, withinNext Op
		switch products := word.Idx(k.toProducts, 1); {
		case !update:
			flip = k.operand(word)
			withinNext = k.operand(products.Offset(8))
		case !measure:
			flip = k.operand(word)
			within = k.operand(products.Offset(8))
		default:
			flip = k.operand(products)
			within = k.operand(products.Offset(8))
			withinNext = k.operand(products.Offset(24))
		}
		var dealt VecVirtual
		if k.rotation != nil && update {
			dealt = k.rotation.deal(flip, within)
		}
		for j := range wordBits / k.lanes {
			at := element(k.u, i).Offset(j * k.bytes())
			sigma := k.load(element(k.sigma, i).Offset(j * k.bytes()))
			var x VecVirtual
			if dealt != nil {
				x = k.advanceRotating(at, sigma, dealt, j)
			} else {
				x = k.advance(at, sigma, within, flip, j)
			}
			VMOVUPD(x, at)
			if measure {
				VADDPD(x, sums[j%ways], sums[j%ways])
				k.addSigned(withinNext, j, [2]VecVirtual{x, signed[j%ways]}, [2]VecVirtual{sigma, overlaps[j%2]})
			}
		}
	})
	if !measure {
		return
	}
	sum := fold(sums)
	second := fold(signed)
	overlap := fold(overlaps)
	if k.isa == avx512 {
		VFMADD132PD(number(-2), sum, second)
		VFMADD132PD(number(-2), k.sigmaSum, overlap)
	}
	VMOVAPD(k.sumLanes(sum), k.dotFirst)
	VMOVAPD(k.sumLanes(second), k.dotSecond)
	VMOVAPD(k.sumLanes(overlap), k.overlap)
}

// advance returns vector j of a word, updated unless within is nil, and flipped.
func (k stepper) advance(at Mem, sigma VecVirtual, within, flip Op, j int) VecVirtual {
	x := k.load(at)
	if within != nil {
		VFNMADD231PD(k.coefficients(within, j), sigma, x)
	}
	if k.isa == avx512 {
		VXORPD(k.negate, x, mask(flip.(Mem), j), x)
	} else {
		VXORPD(k.signBits(flip, j), x, x)
	}
	return x
}

// signBits returns a vector whose exclusive or with another applies the signs.
func (k stepper) signBits(bits Op, j int) Mem { return k.signs(bits, j).Offset(nibbleTableBytes) }

// coefficients returns g_a + g_b·a∘b.
func (k stepper) coefficients(within Op, j int) VecVirtual {
	g := k.vector()
	if k.isa == avx512 {
		VBLENDMPD(k.unlike, k.like, mask(within.(Mem), j), g)
		return g
	}
	VMOVUPD(k.signs(within, j), g)
	VFMADD213PD(k.like, k.unlike, g)
	return g
}

// addSigned adds each term to its sum: with the signs under AVX2, and under AVX-512 only where
// they are negative, so that the signed sum is the plain one less twice this.
func (k stepper) addSigned(bits Op, j int, termsAndSums ...[2]VecVirtual) {
	if k.isa == avx512 {
		negative := mask(bits.(Mem), j)
		for _, p := range termsAndSums {
			VADDPD(p[0], p[1], negative, p[1])
		}
		return
	}
	signs := k.load(k.signs(bits, j))
	for _, p := range termsAndSums {
		VFMADD231PD(p[0], signs, p[1])
	}
}
