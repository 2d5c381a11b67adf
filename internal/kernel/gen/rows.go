package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const unroll = 4

// A slot is one vector's worth of a row. Its sum register accumulates a dot product.
type slot struct {
	isa
	at  func(slice Register) Mem
	sum VecVirtual
}

// fit views a full-width register at the slot's width.
func (s slot) fit(x VecVirtual) Op {
	if s.isa == avx2 {
		return x.AsY()
	}
	return x
}

// overRow emits body over n elements, unrolled at full width and then four at a time,
// and returns the total of the slots' sums.
func (v isa) overRow(n Register, body func(slot)) Register {
	i, bulk, sums := counter(), clone(n), v.zeros(unroll)
	ANDQ(I32(-unroll*v.lanes), bulk)
	loop(i, bulk, unroll*v.lanes, func() {
		for k, sum := range sums {
			body(slot{v, func(slice Register) Mem { return element(slice, i).Offset(k * v.bytes()) }, sum})
		}
	})
	bulkSum, restSum := v.narrow(fold(sums)), avx2.zeros(1)[0]
	loop(i, n, avx2.lanes, func() {
		body(slot{avx2, func(slice Register) Mem { return element(slice, i) }, restSum})
	})
	total := XMM()
	VADDPD(bulkSum, restSum, restSum)
	VEXTRACTF128(Imm(1), restSum, total)
	VADDPD(restSum.AsX(), total, total)
	VHADDPD(total, total, total)
	return total
}

func returnFloat(x Register) {
	VZEROUPPER()
	Store(x, ReturnIndex(0))
	RET()
}

func (v isa) dot() {
	v.function("dot", "func(x, y []float64) float64")
	x, y := base("x"), base("y")
	returnFloat(v.overRow(length("x"), func(s slot) { VFMADD231PD(s.at(y), s.load(s.at(x)), s.sum) }))
}

// addScaled adds a·x to dst within the slot, and returns the new value.
func (s slot) addScaled(dst, x Register, a VecVirtual) VecVirtual {
	value := s.load(s.at(dst))
	VFMADD231PD(s.at(x), s.fit(a), value)
	VMOVUPD(value, s.at(dst))
	return value
}

func (v isa) axpy() {
	v.function("axpy", "func(dst, x []float64, a float64)")
	dst, x, a := base("dst"), base("x"), v.floatParam("a")
	v.overRow(length("dst"), func(s slot) { s.addScaled(dst, x, a) })
	finish()
}

func (v isa) rowStep() {
	v.function("rowStep", "func(w, sum, x, next []float64, a float64) float64")
	w, sum, x, next, a := base("w"), base("sum"), base("x"), base("next"), v.floatParam("a")
	ifEmpty("sum", func(empty bool) {
		returnFloat(v.overRow(length("w"), func(s slot) {
			value := s.addScaled(w, x, a)
			VFMADD231PD(s.at(next), value, s.sum)
			if !empty {
				VADDPD(s.at(sum), value, value)
				VMOVUPD(value, s.at(sum))
			}
		}))
	})
}
