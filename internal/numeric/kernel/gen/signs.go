package main

import (
	"sync"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// AVX-512 applies signs as write masks loaded from the random bytes. AVX2 has no
// masks, and looks each nibble up in a table of ±1.

const wordBits = 64

const nibbleTableBytes = 16 * 4 * 8

// nibbleTable holds four of ±1 for each nibble, and after those the same signs as ±0.
var nibbleTable = sync.OnceValue(func() Mem {
	table := GLOBL("nibble_signs", RODATA|NOPTR)
	for i := range 16 * 4 {
		DATA(8*i, F64(1-2*(i/4>>(i%4)&1)))
	}
	for i := range 16 * 4 {
		DATA(nibbleTableBytes+8*i, U64(i/4>>(i%4)&1)<<63)
	}
	return table
})

// A signBlock holds the registers that every sign kernel needs.
type signBlock struct {
	isa
	bits, stride, coef, count, table Register
}

func (v isa) signBlock() signBlock {
	b := signBlock{isa: v, bits: base("bits"), stride: Load(Param("stride"), GP64()), coef: base("coef"), count: length("coef")}
	SHLQ(Imm(3), b.stride)
	if v == avx2 {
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

func (b signBlock) signs(word Op, vector int) Mem {
	offset := GP64()
	RORXQ(Imm(uint64(4*vector-5)%64), word, offset)
	ANDL(U32(15<<5), offset.As32())
	return Mem{Base: b.table, Index: offset, Scale: 1}
}

// overWords emits body for each 64 coordinates, with the address of the first sample's word.
func (b signBlock) overWords(n Register, body func(i Register, word Mem)) {
	i, cursor := counter(), clone(b.bits)
	loop(i, n, wordBits, func() {
		body(i, Mem{Base: cursor})
		ADDQ(b.stride, cursor)
	})
}

const (
	dotsSignature   = "func(u []float64, bits []uint64, stride int, coef []float64, scale float64)"
	spreadSignature = "func(dst, sigma []float64, bits []uint64, stride int, coef []float64)"
)

// signDotsAVX2 takes four samples at a time, so that each load of u serves four.
func signDotsAVX2() {
	const samples = 4
	v := avx2
	v.function("signDots", dotsSignature)
	b := v.signBlock()
	u := base("u")
	n := length("u")
	scale := v.floatParam("scale")
	s := counter()
	loop(s, b.count, samples, func() {
		sums := v.zeros(2 * samples)
		b.overWords(n, func(i Register, word Mem) {
			for k := range wordBits / v.lanes {
				x := v.load(element(u, i).Offset(k * v.bytes()))
				for sample := range samples {
					VFMADD231PD(b.signs(word.Offset(8*sample), k), x, sums[2*sample+k%2])
				}
			}
		})
		front := YMM()
		back := YMM()
		dots := YMM()
		VHADDPD(fold(sums[2:4]), fold(sums[0:2]), front)
		VHADDPD(fold(sums[6:8]), fold(sums[4:6]), back)
		VPERM2F128(Imm(0x21), back, front, dots)
		VBLENDPD(Imm(0xc), back, front, front)
		VADDPD(front, dots, dots)
		storeResiduals(dots, scale, element(b.coef, s))
		ADDQ(Imm(8*samples), b.bits)
	})
	finish()
}

func storeResiduals(dots, scale VecVirtual, coef Mem) {
	VSUBPD(coef, dots, dots)
	VMULPD(scale, dots, dots)
	VMOVUPD(dots, coef)
}

// signSpreadAVX2 keeps eight vectors of the sum in registers while the samples stream past.
func signSpreadAVX2() {
	const held = 8
	v := avx2
	v.function("signSpread", spreadSignature)
	b := v.signBlock()
	dst := base("dst")
	sigma := base("sigma")
	b.overWords(length("dst"), func(i Register, word Mem) {
		for first := 0; first < wordBits/v.lanes; first += held {
			s, sums := counter(), v.zeros(held)
			loop(s, b.count, 1, func() {
				c := v.broadcast(element(b.coef, s))
				bits := GP64()
				MOVQ(element(word.Base, s), bits)
				for k, sum := range sums {
					VFMADD231PD(b.signs(bits, first+k), c, sum)
				}
			})
			v.addWeighted(element(dst, i).Offset(first*v.bytes()), element(sigma, i).Offset(first*v.bytes()), sums)
		}
	})
	finish()
}

// addWeighted adds sigma∘sums to the vectors that start at dst.
func (v isa) addWeighted(dst, sigma Mem, sums []VecVirtual) {
	for k, sum := range sums {
		VFMADD213PD(dst.Offset(k*v.bytes()), v.load(sigma.Offset(k*v.bytes())), sum)
		VMOVUPD(sum, dst.Offset(k*v.bytes()))
	}
}
