package main

import (
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// AVX-512 applies signs as write masks loaded from the random bytes. A masked sum gives only
// the negative coordinates, so a signed sum is the plain sum less twice the masked one.
// AVX2 has no masks, and looks each nibble up in a table of ±1.

const wordBits = 64

var nibbleTable = sync.OnceValue(func() Mem {
	table := GLOBL("nibble_signs", RODATA|NOPTR)
	for i := range 16 * 4 {
		DATA(8*i, F64(1-2*(i/4>>(i%4)&1)))
	}
	return table
})

// A signBlock holds the registers that every sign kernel needs.
type signBlock struct {
	isa
	bits, stride, coef, count, table Register
	one, negate                      VecVirtual
}

func (v isa) signBlock() signBlock {
	b := signBlock{isa: v, bits: base("bits"), stride: Load(Param("stride"), GP64()), coef: base("coef"), count: length("coef")}
	SHLQ(Imm(3), b.stride)
	if v == avx512 {
		b.one, b.negate = v.load(number(1)), v.load(word(1<<63))
	} else {
		b.table = GP64()
		LEAQ(nibbleTable(), b.table)
	}
	return b
}

func mask(word Mem, vector int) Register {
	k := K()
	KMOVB(word.Offset(vector), k)
	return k
}

func (b signBlock) signs(word Mem, vector int) Mem {
	offset := GP64()
	RORXQ(Imm(uint64(4*vector-5)%64), word, offset)
	ANDL(U32(15<<5), offset.As32())
	return Mem{Base: b.table, Index: offset, Scale: 1}
}

// accumulate adds x to sum: with its signs under AVX2, and only where they are negative under AVX-512.
// Odd turns multiply by one, which puts the multipliers to work beside the adders.
func (b signBlock) accumulate(sum, x VecVirtual, word Mem, vector, turn int) {
	switch {
	case b.isa == avx2:
		VFMADD231PD(b.signs(word, vector), x, sum)
	case turn%2 == 0:
		VADDPD(x, sum, mask(word, vector), sum)
	default:
		VFMADD231PD(x, b.one, mask(word, vector), sum)
	}
}

// overWords emits body for each 64 coordinates, with the address of the first sample's word.
func (b signBlock) overWords(first, n Register, body func(i Register, word Mem)) {
	i, cursor := counter(), clone(first)
	loop(i, n, wordBits, func() {
		body(i, Mem{Base: cursor})
		ADDQ(b.stride, cursor)
	})
}

// signSteps fuses each sample's update with the next sample's dot product: one pass over u a sample.
func (v isa) signSteps() {
	v.function("signSteps", "func(u, sigma []float64, bits []uint64, stride int, coef, gamma []float64)")
	b, u, sigma, gamma, n := v.signBlock(), base("u"), base("sigma"), base("gamma"), length("u")
	g := v.vector()
	pass := func(update bool) VecVirtual {
		sums := v.zeros(4)
		b.overWords(b.bits, n, func(i Register, word Mem) {
			for k := range wordBits / v.lanes {
				at, next, sum := element(u, i).Offset(k*v.bytes()), word, sums[k%len(sums)]
				x := v.load(at)
				if update {
					scale := v.load(element(sigma, i).Offset(k * v.bytes()))
					if v == avx512 {
						VXORPD(b.negate, scale, mask(word, k), scale)
					} else {
						VMULPD(b.signs(word, k), scale, scale)
					}
					VFNMADD231PD(g, scale, x)
					VMOVUPD(x, at)
					next = word.Offset(8)
				}
				if v == avx512 {
					VXORPD(b.negate, x, mask(next, k), x)
					VADDPD(x, sum, sum)
				} else {
					VFMADD231PD(b.signs(next, k), x, sum)
				}
			}
		})
		return v.sumLanes(fold(sums))
	}
	VMOVAPD(pass(false), g)
	s := counter()
	loop(s, b.count, 1, func() {
		step, target := v.broadcast(element(gamma, s)), v.broadcast(element(b.coef, s))
		VMULPD(step, target, target)
		VFMSUB213PD(target, step, g)
		VMOVSD(g.AsX(), element(b.coef, s))
		VMOVAPD(pass(true), g)
		ADDQ(Imm(8), b.bits)
	})
	finish()
}

// signDots takes four samples at a time, so that each load of u serves four.
func (v isa) signDots() {
	const samples = 4
	v.function("signDots", "func(u []float64, bits []uint64, stride int, coef []float64, scale float64)")
	b, u, n, scale := v.signBlock(), base("u"), length("u"), avx2.floatParam("scale")
	var total VecVirtual
	if v == avx512 {
		total = v.sumLanes(v.sumOf(u, n))
	}
	s := counter()
	loop(s, b.count, samples, func() {
		sums := v.zeros(2 * samples)
		b.overWords(b.bits, n, func(i Register, word Mem) {
			for k := range wordBits / v.lanes {
				x := v.load(element(u, i).Offset(k * v.bytes()))
				for sample := range samples {
					b.accumulate(sums[2*sample+k%2], x, word.Offset(8*sample), k, sample)
				}
			}
		})
		var parts [samples]VecVirtual
		for sample := range parts {
			parts[sample] = v.narrow(fold(sums[2*sample:][:2]))
		}
		front, back, dots := YMM(), YMM(), YMM()
		VHADDPD(parts[1], parts[0], front)
		VHADDPD(parts[3], parts[2], back)
		VPERM2F128(Imm(0x21), back, front, dots)
		VBLENDPD(Imm(0xc), back, front, front)
		VADDPD(front, dots, dots)
		if v == avx512 {
			VFMADD132PD(number(-2), total.AsY(), dots)
		}
		VSUBPD(element(b.coef, s), dots, dots)
		VMULPD(scale, dots, dots)
		VMOVUPD(dots, element(b.coef, s))
		ADDQ(Imm(8*samples), b.bits)
	})
	finish()
}

// signSpread keeps eight vectors of the sum in registers while the samples stream past.
func (v isa) signSpread() {
	const held = 8
	v.function("signSpread", "func(dst, sigma []float64, bits []uint64, stride int, coef []float64)")
	b, dst, sigma := v.signBlock(), base("dst"), base("sigma")
	b.overWords(b.bits, length("dst"), func(i Register, word Mem) {
		for first := 0; first < wordBits/v.lanes; first += held {
			s, sums, total := counter(), v.zeros(held), v.zeros(1)[0]
			loop(s, b.count, 1, func() {
				c := v.broadcast(element(b.coef, s))
				for k, sum := range sums {
					b.accumulate(sum, c, element(word.Base, s), first+k, k)
				}
				if v == avx512 {
					VADDPD(c, total, total)
				}
			})
			for k, sum := range sums {
				offset := (first + k) * v.bytes()
				if v == avx512 {
					VFMADD132PD(number(-2), total, sum)
				}
				VFMADD213PD(element(dst, i).Offset(offset), v.load(element(sigma, i).Offset(offset)), sum)
				VMOVUPD(sum, element(dst, i).Offset(offset))
			}
		}
	})
	finish()
}
