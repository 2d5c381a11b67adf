package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A rotation lets the AVX-512 step do with one write mask for each vector, and not three. It takes one
// more operation, so it suits only a core that has full-width units to spare, as Zen 5 has.
type rotation struct {
	toSign, toSelector, topBits VecVirtual
}

func newRotation() *rotation {
	to := func(bit int) VecVirtual {
		return avx512.load(constant(func(lane int) Constant { return U64((wordBits + bit - lane) % wordBits) }, avx512.lanes))
	}
	return &rotation{to(63), to(1), avx512.load(word(0x8080808080808080))}
}

// deal gives each lane its bit of flip at 63, the sign, and its bit of within at 1, which VPERMILPD reads.
// Those of each further vector lie eight places higher, cyclically.
func (r *rotation) deal(flip, within Op) VecVirtual {
	signs := avx512.broadcast(flip)
	selectors := avx512.broadcast(within)
	VPROLVQ(r.toSign, signs, signs)
	VPROLVQ(r.toSelector, selectors, selectors)
	VPTERNLOGQ(Imm(0xe4), r.topBits, selectors, signs) // topBits ? signs : selectors
	return signs
}

// advanceRotating is advance for dealt bits. like holds g_a + g_b and g_a − g_b in turn.
func (k stepper) advanceRotating(at Mem, sigma, dealt VecVirtual, j int) VecVirtual {
	bits, x := dealt, k.vector()
	if j > 0 {
		bits = k.vector()
		VPRORQ(Imm(uint64(j*k.lanes)), dealt, bits)
	}
	VPERMILPD(bits, k.like, x)
	VFNMADD213PD(at, sigma, x)
	VPTERNLOGQ(Imm(0x78), k.negate, bits, x) // x ^ (bits & negate)
	return x
}

// processorSignature emits what golang.org/x/sys/cpu reads, but does not export.
func processorSignature() {
	TEXT("processorSignature", NOSPLIT, "func() uint32")
	MOVL(U32(1), EAX)
	XORL(ECX, ECX)
	CPUID()
	Store(EAX, ReturnIndex(0))
	RET()
}
