package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const unroll = 4

// A slot is one vector's worth of a row. Its sums accumulate dot products.
type slot struct {
	isa
	at   func(slice Register) Mem
	sums []VecVirtual
}

// fit views a full-width register at the slot's width.
func (s slot) fit(x VecVirtual) Op {
	if s.isa == avx2 {
		return x.AsY()
	}
	return x
}

// overRow emits body over n elements, unrolled at full width and then four at a time,
// and returns the total of each of the slots' sums.
func (v isa) overRow(n Register, sums int, body func(slot)) (totals []Register) {
	i := counter()
	bulk := clone(n)
	rest := avx2.zeros(sums)
	narrow := newLabel()
	ANDQ(I32(-unroll*v.lanes), bulk)
	JZ(LabelRef(narrow))
	var ways [unroll][]VecVirtual
	for k := range ways {
		ways[k] = v.zeros(sums)
	}
	loop(i, bulk, unroll*v.lanes, func() {
		for k, way := range ways {
			body(slot{v, func(slice Register) Mem { return element(slice, i).Offset(k * v.bytes()) }, way})
		}
	})
	for j, sum := range rest {
		var parts []VecVirtual
		for _, way := range ways {
			parts = append(parts, way[j])
		}
		VMOVAPD(v.narrow(fold(parts)), sum)
	}
	Label(narrow)
	loop(i, n, avx2.lanes, func() {
		body(slot{avx2, func(slice Register) Mem { return element(slice, i) }, rest})
	})
	for _, sum := range rest {
		total := XMM()
		VEXTRACTF128(Imm(1), sum, total)
		VADDPD(sum.AsX(), total, total)
		VHADDPD(total, total, total)
		totals = append(totals, total)
	}
	return totals
}

func (v isa) product(x, y, n Register) Register {
	return v.overRow(n, 1, func(s slot) { VFMADD231PD(s.at(y), s.load(s.at(x)), s.sums[0]) })[0]
}

func returnFloat(x Register) {
	VZEROUPPER()
	Store(x, ReturnIndex(0))
	RET()
}

func (v isa) dot() {
	v.function("dot", "func(x, y []float64) float64")
	returnFloat(v.product(base("x"), base("y"), length("x")))
}

func (v isa) axpy() {
	v.function("axpy", "func(dst, x []float64, a float64)")
	dst := base("dst")
	x := base("x")
	a := v.floatParam("a")
	v.overRow(length("dst"), 0, func(s slot) {
		value := s.load(s.at(dst))
		VFMADD231PD(s.at(x), s.fit(a), value)
		VMOVUPD(value, s.at(dst))
	})
	finish()
}

// rowSteps takes the next prediction as ⟨w,next⟩ + a·⟨x,next⟩ with w before its update by a·x,
// so that two steps are in flight. Meanwhile it asks memory for a later sample.
func (v isa) rowSteps() {
	const ahead = 24
	v.function("rowSteps", "func(w, sum []float64, x [][]float64, y []*float64, gamma []float64)")
	w := base("w")
	sum := base("sum")
	n := length("w")
	count := length("gamma")
	clamped := func(k Register, later int) Register {
		index, last := GP64(), GP64()
		LEAQ(Mem{Base: k, Disp: later}, index)
		LEAQ(Mem{Base: count, Disp: -1}, last)
		CMPQ(index, last)
		CMOVQGT(last, index)
		return index
	}
	k, first := counter(), counter()
	loop(first, clamped(k, ahead), 1, func() { fetchSample(first) })
	x := rowAt(k)
	prediction := v.product(w, x, n)
	ifEmpty("sum", func(empty bool) {
		loop(k, count, 1, func() {
			fetchSample(clamped(k, ahead))
			scalar, next := XMM(), rowAt(clamped(k, 1))
			VMOVSD(targetAt(k), scalar)
			VSUBSD(prediction, scalar, scalar)
			VMULSD(element(base("gamma"), k), scalar, scalar)
			a := v.broadcast(scalar)
			later := rowAt(clamped(k, 4))
			products := v.overRow(n, 2, func(s slot) {
				if s.isa == v {
					PREFETCHT1(s.at(later))
				}
				value := s.load(s.at(w))
				this := s.load(s.at(x))
				other := s.load(s.at(next))
				VFMADD231PD(other, value, s.sums[0])
				VFMADD231PD(other, this, s.sums[1])
				VFMADD231PD(this, s.fit(a), value)
				VMOVUPD(value, s.at(w))
				if !empty {
					VADDPD(s.at(sum), value, value)
					VMOVUPD(value, s.at(sum))
				}
			})
			VMOVAPD(products[0], prediction)
			VFMADD231SD(products[1], scalar, prediction)
			MOVQ(next, x)
		})
		finish()
	})
}

func fetchKernel() {
	TEXT("fetchAMD64", NOSPLIT, "func(x [][]float64, y []*float64)")
	Pragma("noescape")
	k := counter()
	loop(k, length("x"), 1, func() { fetchSample(k) })
	RET()
}

func rowAt(k Register) Register {
	const sliceWords = 3
	row := GP64()
	IMUL3Q(Imm(sliceWords), k, row)
	MOVQ(element(base("x"), row), row)
	return row
}

func targetAt(k Register) Mem {
	target := GP64()
	MOVQ(element(base("y"), k), target)
	return Mem{Base: target}
}

// fetchSample asks for a target, and for the first three cache lines of its row. The processor follows a longer row by itself.
func fetchSample(k Register) {
	PREFETCHT0(targetAt(k))
	row := rowAt(k)
	for line := range 3 {
		PREFETCHT0(Mem{Base: row, Disp: 64 * line})
	}
}
