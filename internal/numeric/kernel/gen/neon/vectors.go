package main

import (
	"fmt"
	"log"
	"strings"
)

// A vect is a register of two float64.
type vect int

func (v vect) String() string { return fmt.Sprintf("V%d.D2", int(v)) }
func (v vect) bytes() string  { return fmt.Sprintf("V%d.B16", int(v)) }

// newVects returns neighbouring registers, as a load of several needs.
func newVects(count int) (vs []vect) {
	for range count {
		vs = append(vs, vect(usedVects))
		usedVects++
	}
	if usedVects > 32 {
		log.Fatal("out of vector registers")
	}
	return vs
}

func newVect() vect { return newVects(1)[0] }

func zeros(count int) []vect {
	vs := newVects(count)
	for _, v := range vs {
		emit("VEOR %s, %[1]s, %[1]s", v.bytes())
	}
	return vs
}

func list(vs []vect) string { return strings.ReplaceAll(fmt.Sprint(vs), " ", ", ") }

// peek loads up to four vectors, and take also moves the pointer past them.
func peek(from word, count int) []vect {
	vs := newVects(count)
	emit("VLD1 (%v), %s", from, list(vs))
	return vs
}

func take(from word, count int) []vect {
	vs := newVects(count)
	emit("VLD1.P %d(%v), %s", 16*count, from, list(vs))
	return vs
}

// put stores vectors, and moves the pointer past them.
func put(to word, vs ...vect) { emit("VST1.P %s, %d(%v)", list(vs), 16*len(vs), to) }

// takeNumber loads one number into both lanes, and moves the pointer past it.
func takeNumber(from word) vect {
	v := newVect()
	emit("VLD1R.P 8(%v), [%v]", from, v)
	return v
}

func floatParam(name string) vect {
	v := newVect()
	emit("FMOVD %s+%d(FP), F%d", name, offsets[name], int(v))
	emit("VDUP V%d.D[0], %v", int(v), v)
	return v
}

func constantBits(bits uint64) vect {
	v := newVect()
	emit("VMOVQ $%#x, $%#[1]x, V%d", bits, int(v))
	return v
}

func move(dst, src vect) { emit("VMOV %s, %s", src.bytes(), dst.bytes()) }

// Go's assembler lacks most arithmetic on vectors of floats, so those instructions are written as words.
func encoded(name string, opcode int) func(dst, a, b vect) {
	return func(dst, a, b vect) {
		emit("WORD $%#08x // %s v%d.2d, v%d.2d, v%d.2d", opcode|int(b)<<16|int(a)<<5|int(dst), name, int(dst), int(a), int(b))
	}
}

// byLane is for the forms that use one lane of b for both of a.
func byLane(name string, opcode int) func(dst, a, b vect, lane int) {
	return func(dst, a, b vect, lane int) {
		emit("WORD $%#08x // %s v%d.2d, v%d.2d, v%d.d[%d]", opcode|int(b)<<16|lane<<11|int(a)<<5|int(dst),
			name, int(dst), int(a), int(b), lane)
	}
}

var (
	add, subtract, multiply, divide = encoded("fadd", 0x4e60d400), encoded("fsub",
		0x4ee0d400), encoded("fmul", 0x6e60dc00), encoded("fdiv", 0x6e60fc00)
	addPairs            = encoded("faddp", 0x6e60d400)
	addLaneProduct      = byLane("fmla", 0x4fc01000)
	subtractLaneProduct = byLane("fmls", 0x4fc05000)
	multiplyByLane      = byLane("fmul", 0x4fc09000)
)

func squareRoot(v vect) {
	emit("WORD $%#08x // fsqrt v%d.2d, v%[2]d.2d", 0x6ee1f800|int(v)<<5|int(v), int(v))
}
func negate(dst, v vect) {
	emit("WORD $%#08x // fneg v%d.2d, v%d.2d", 0x6ee0f800|int(v)<<5|int(dst), int(dst), int(v))
}

func addProduct(dst, a, b vect)      { emit("VFMLA %v, %v, %v", b, a, dst) }
func subtractProduct(dst, a, b vect) { emit("VFMLS %v, %v, %v", b, a, dst) }

// fold adds up registers as a tree, into the first.
func fold(vs []vect) vect {
	if len(vs) > 1 {
		left := fold(vs[:len(vs)/2])
		right := fold(vs[len(vs)/2:])
		add(left, left, right)
	}
	return vs[0]
}

// total leaves the sum of all lanes in both of the first register.
func total(vs []vect) vect {
	sum := fold(vs)
	addPairs(sum, sum, sum)
	return sum
}

func returnFloat(v vect) {
	emit("FMOVD F%d, ret+%d(FP)", int(v), offsets["ret"])
	emit("RET")
}
