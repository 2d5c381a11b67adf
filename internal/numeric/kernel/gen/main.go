// Command gen writes the amd64 assembly of package kernel, whose Set type states each contract.
package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/sweep/sweep/internal/numeric/kernel/gen/series"
)

// An isa is an instruction set, known by the float64 lanes of one register.
type isa struct {
	name  string
	lanes int
}

var (
	avx2   = isa{"AVX2", 4}
	avx512 = isa{"AVX512", 8}
)

func main() {
	fetchKernel()
	signDotsAVX2()
	signSpreadAVX2()
	signDotsAVX512()
	spreadOctetsAVX512()
	for _, set := range []isa{avx2, avx512} {
		set.hash()
		set.normals("normals", true, series.Economical)
		set.normals("firstNormals", false, series.Taylor)
		set.signSteps("signSteps", false)
		set.dot()
		set.axpy()
		set.rowSteps()
		set.moments()
		set.update()
		set.signUpdate()
	}
	avx512.signSteps("rotatingSteps", true)
	tiler{avx2, 2}.kernels()
	tiler{avx512, 2}.kernels()
	processorSignature()
	Generate()
}

func (v isa) function(name, signature string) {
	TEXT(name+v.name, NOSPLIT, signature)
	Pragma("noescape")
}

func finish() {
	VZEROUPPER()
	RET()
}

func (v isa) bytes() int { return 8 * v.lanes }

func (v isa) vector() VecVirtual {
	if v == avx512 {
		return ZMM()
	}
	return YMM()
}

func (v isa) load(from Op) VecVirtual {
	x := v.vector()
	VMOVUPD(from, x)
	return x
}

func (v isa) broadcast(from Op) VecVirtual {
	x := v.vector()
	VBROADCASTSD(from, x)
	return x
}

func (v isa) floatParam(name string) VecVirtual { return v.broadcast(Load(Param(name), XMM())) }

func (v isa) zeros(count int) []VecVirtual {
	xs := make([]VecVirtual, count)
	for i := range xs {
		xs[i] = v.vector()
		VXORPD(xs[i], xs[i], xs[i])
	}
	return xs
}

// fold adds up registers as a tree. It overwrites them.
func fold(xs []VecVirtual) VecVirtual {
	if len(xs) == 1 {
		return xs[0]
	}
	left := fold(xs[:len(xs)/2])
	right := fold(xs[len(xs)/2:])
	VADDPD(right, left, left)
	return left
}

// narrow adds the halves of x until it has four lanes.
func (v isa) narrow(x VecVirtual) VecVirtual {
	if v == avx2 {
		return x
	}
	high := YMM()
	VEXTRACTF64X4(Imm(1), x, high)
	VADDPD(x.AsY(), high, high)
	return high
}

// sumLanes leaves the sum of the lanes of x in every lane.
func (v isa) sumLanes(x VecVirtual) VecVirtual {
	swapped := v.vector()
	if v == avx512 {
		VSHUFF64X2(Imm(0x4e), x, x, swapped)
		VADDPD(swapped, x, x)
		VPERMPD(Imm(0x4e), x, swapped)
	} else {
		VPERM2F128(Imm(1), x, x, swapped)
	}
	VADDPD(swapped, x, x)
	VPERMILPD(Imm(0x55), x, swapped)
	VADDPD(swapped, x, x)
	return x
}

func base(slice string) Register   { return Load(Param(slice).Base(), GP64()) }
func length(slice string) Register { return Load(Param(slice).Len(), GP64()) }

func element(slice, index Register) Mem { return Mem{Base: slice, Index: index, Scale: 8} }

func counter() Register {
	i := GP64()
	XORQ(i, i)
	return i
}

func clone(r Register) Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

var labels int

func newLabel() string {
	labels++
	return fmt.Sprintf("l%d", labels)
}

// loop emits: for ; i < end; i += step { body() }.
func loop(i, end Register, step int, body func()) {
	top, test := newLabel(), newLabel()
	JMP(LabelRef(test))
	Label(top)
	body()
	ADDQ(U32(step), i)
	Label(test)
	CMPQ(i, end)
	JL(LabelRef(top))
}

// ifEmpty emits body twice, and runs the form that fits the slice.
func ifEmpty(slice string, body func(empty bool)) {
	filled := newLabel()
	n := length(slice)
	TESTQ(n, n)
	JNZ(LabelRef(filled))
	body(true)
	Label(filled)
	body(false)
}

var constants = map[uint64]Mem{}

// word returns a read-only vector that has the given bits in every lane.
func word(bits uint64) Mem {
	if _, ok := constants[bits]; !ok {
		constants[bits] = GLOBL(fmt.Sprintf("lanes_%016x", bits), RODATA|NOPTR)
		for lane := range 8 {
			DATA(8*lane, U64(bits))
		}
	}
	return constants[bits]
}

// constant returns read-only data with the given number of elements.
func constant(at func(i int) Constant, count int) Mem {
	data := GLOBL("table_"+newLabel(), RODATA|NOPTR)
	for i := range count {
		DATA(i*at(i).Bytes(), at(i))
	}
	return data
}

func number(x float64) Mem { return word(math.Float64bits(x)) }
