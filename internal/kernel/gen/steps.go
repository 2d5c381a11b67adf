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
	u, sigma, n, s   Register
	scratch          Mem
	sigmaSum, negate VecVirtual

	dotFirst, dotSecond, overlap VecVirtual // what a pass leaves for the next pair
	like, unlike                 VecVirtual // AVX-512: g_a ± g_b. AVX2: g_a and g_b.
}

func (v isa) signSteps() {
	v.function("signSteps", "func(u, sigma []float64, bits []uint64, stride int, coef, gamma []float64)")
	k := stepper{
		signBlock: v.signBlock(), u: base("u"), sigma: base("sigma"), n: length("u"), s: counter(),
		dotFirst: v.vector(), dotSecond: v.vector(), overlap: v.vector(), like: v.vector(), unlike: v.vector(),
	}
	if v == avx512 {
		k.scratch, k.sigmaSum, k.negate = AllocLocal(24), v.sumOf(k.sigma, k.n), v.load(word(1<<63))
	}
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
		gamma, g = k.broadcast(element(gammas, k.s).Offset(offset)), k.broadcast(element(coef, k.s).Offset(offset))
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
	} else {
		VMOVAPD(first, k.like)
		VMOVAPD(second, k.unlike)
	}
}

// product returns the product of two samples' signs, in a form that the instruction set can apply.
func (k stepper) product(slot int, words ...Mem) Op {
	bits := GP64()
	MOVQ(words[0], bits)
	for _, other := range words[1:] {
		XORQ(other, bits)
	}
	if k.isa == avx2 {
		return bits
	}
	MOVQ(bits, k.scratch.Offset(8*slot))
	return k.scratch.Offset(8 * slot)
}

// pass goes over u once. The first has no update to make, and the last nothing to measure.
func (k stepper) pass(update, measure bool) {
	sums, signed, overlaps := k.zeros(2), k.zeros(2), k.zeros(2)
	k.overWords(k.n, func(i Register, word Mem) {
		var within, withinNext Op
		next, frames := word, []Mem{word}
		if update {
			within, next = k.product(0, word, word.Offset(8)), word.Offset(16)
		}
		if update && measure {
			frames = append(frames, next)
		}
		flip := k.product(1, frames...)
		if measure {
			withinNext = k.product(2, next, next.Offset(8))
		}
		for j := range wordBits / k.lanes {
			at := element(k.u, i).Offset(j * k.bytes())
			x, sigma := k.load(at), k.load(element(k.sigma, i).Offset(j*k.bytes()))
			if update {
				VFNMADD231PD(k.coefficients(within, j), sigma, x)
			}
			if k.isa == avx512 {
				VXORPD(k.negate, x, mask(flip.(Mem), j), x)
			} else {
				VXORPD(k.signBits(flip, j), x, x)
			}
			VMOVUPD(x, at)
			if measure {
				VADDPD(x, sums[j%2], sums[j%2])
				k.addSigned(withinNext, j, [2]VecVirtual{x, signed[j%2]}, [2]VecVirtual{sigma, overlaps[j%2]})
			}
		}
	})
	if !measure {
		return
	}
	sum, second, overlap := fold(sums), fold(signed), fold(overlaps)
	if k.isa == avx512 {
		VFMADD132PD(number(-2), sum, second)
		VFMADD132PD(number(-2), k.sigmaSum, overlap)
	}
	VMOVAPD(k.sumLanes(sum), k.dotFirst)
	VMOVAPD(k.sumLanes(second), k.dotSecond)
	VMOVAPD(k.sumLanes(overlap), k.overlap)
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
