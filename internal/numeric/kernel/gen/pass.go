package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// pass sorts the rows, by adding each to the one of sixteen sums that its code names. That takes one addition for four samples.
func (t tiler) pass() {
	TEXT("lanePass"+t.name, 0, "func(u, sigma []float64, behind, ahead []byte, tables, dots []float64)")
	Pragma("noescape")
	u := base("u")
	sigma := base("sigma")
	n := length("sigma")
	tables := base("tables")
	behind := base("behind")
	secondBehind := after(behind, n)
	ahead := []Register{base("ahead")}
	ahead = append(ahead, after(ahead[0], n))
	sums := t.emptySums()

	i := counter()
	loop(i, n, 1, func() {
		scale := t.broadcast(element(sigma, i))
		low := loadCode(behind, i)
		high := loadCode(secondBehind, i)
		row := make([]VecVirtual, t.vectors)
		for v := range row {
			row[v] = t.load(t.entry(tables, 0, low, v))
			VADDPD(t.entry(tables, 1, high, v), row[v], row[v])
			VFNMADD213PD(t.at(u, 0, v), scale, row[v])
			VMOVUPD(row[v], t.at(u, 0, v))
		}
		for half, codes := range ahead {
			code := loadCode(codes, i)
			for v, x := range row {
				sum := t.vector()
				VADDPD(t.entry(sums, half, code, v), x, sum)
				VMOVUPD(sum, t.entry(sums, half, code, v))
			}
		}
		ADDQ(U32(t.rowBytes()), u)
	})

	out := base("dots")
	for half := range ahead {
		for v := range t.vectors {
			_, signed := t.signedTotals(func(code int) Mem { return t.at(sums, half*tableRows+code, v) }, 0, quad)
			for s, dot := range signed {
				VMOVUPD(dot, t.at(out, half*quad+s, v))
			}
		}
	}
	finish()
}

// emptySums returns a table of zeros on the stack for each quad.
func (t tiler) emptySums() Register {
	const line = 64
	sums := GP64()
	LEAQ(AllocLocal(octet/quad*tableRows*t.rowBytes()+line).Offset(line-1), sums)
	ANDQ(I32(-line), sums)
	zero := t.zeros(1)[0]
	for k := range octet / quad * tableRows * t.vectors {
		VMOVUPD(zero, t.at(sums, 0, k))
	}
	return sums
}

// signedTotals adds up the sums of the codes that differ from first only in so many low bits:
// once plainly, and once with the sign that each of those bits gives.
func (t tiler) signedTotals(sum func(code int) Mem, first, bits int) (plain VecVirtual, signed []VecVirtual) {
	if bits == 0 {
		return t.load(sum(first)), nil
	}
	plain, signed = t.signedTotals(sum, first, bits-1)
	negative, others := t.signedTotals(sum, first+1<<(bits-1), bits-1)
	for bit, other := range others {
		VADDPD(other, signed[bit], signed[bit])
	}
	top := t.vector()
	VSUBPD(negative, plain, top)
	VADDPD(negative, plain, plain)
	return plain, append(signed, top)
}
