package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// An updater holds the registers of a kernel.Rule and of the vectors that it moves.
type updater struct {
	w, velocity, sum, offset, n             Register
	momentum, decay, ofGradient, ofVelocity VecVirtual
}

// The rule is passed as an array, in the order of its fields.
const updateParams = "rule *[4]float64, w, velocity, sum, offset []float64"

func (v isa) newUpdater() updater {
	rule := Mem{Base: Load(Param("rule"), GP64())}
	field := func(i int) VecVirtual { return v.broadcast(rule.Offset(8 * i)) }
	return updater{
		w: base("w"), velocity: base("velocity"), sum: base("sum"), offset: base("offset"), n: length("w"),
		momentum: field(0), decay: field(1), ofGradient: field(2), ofVelocity: field(3),
	}
}

// variants emits body four times, with and without weight decay and a sum, and runs the form that fits.
func variants(body func(decays, sums bool)) {
	ifEmpty("offset", func(noOffset bool) {
		ifEmpty("sum", func(noSum bool) { body(!noOffset, !noSum) })
	})
}

// apply moves one vector by its gradient, and returns the new iterate.
func (u updater) apply(s slot, gradient VecVirtual, decays, sums bool) VecVirtual {
	w := s.load(s.at(u.w))
	velocity := s.load(s.at(u.velocity))
	if decays {
		whole := s.vector()
		VADDPD(s.at(u.offset), w, whole)
		VFMADD231PD(s.fit(u.decay), whole, gradient)
	}
	VFMADD213PD(gradient, s.fit(u.momentum), velocity)
	VMOVUPD(velocity, s.at(u.velocity))
	VFNMADD231PD(s.fit(u.ofGradient), gradient, w)
	VFNMADD231PD(s.fit(u.ofVelocity), velocity, w)
	VMOVUPD(w, s.at(u.w))
	if sums {
		sum := s.vector()
		VADDPD(s.at(u.sum), w, sum)
		VMOVUPD(sum, s.at(u.sum))
	}
	return w
}

func (v isa) update() {
	v.function("update", "func("+updateParams+", x []float64, scale float64)")
	u := v.newUpdater()
	x := base("x")
	scale := v.floatParam("scale")
	variants(func(decays, sums bool) {
		v.overRow(u.n, 0, func(s slot) {
			gradient := s.vector()
			VMULPD(s.at(x), s.fit(scale), gradient)
			u.apply(s, gradient, decays, sums)
		})
		finish()
	})
}

func (v isa) signUpdate() {
	v.function("signUpdate", "func("+updateParams+", sigma []float64, bits []uint64, stride int, scale float64) float64")
	u := v.newUpdater()
	sigma := base("sigma")
	scale := v.floatParam("scale")
	b := signBlock{isa: v, bits: base("bits"), stride: Load(Param("stride"), GP64())}
	SHLQ(Imm(3), b.stride)
	var negated, signBit VecVirtual
	if v == avx512 {
		negated = v.vector()
		signBit = v.load(word(1 << 63))
		VXORPD(signBit, scale, negated)
	} else {
		b.table = GP64()
		LEAQ(nibbleTable(), b.table)
	}
	variants(func(decays, sums bool) {
		dots := v.zeros(v.lanes / 2)
		b.overWords(u.n, func(i Register, word Mem) {
			for j := range wordBits / v.lanes {
				s := slot{isa: v, at: func(slice Register) Mem { return element(slice, i).Offset(j * v.bytes()) }}
				gradient, dot := v.vector(), dots[j%len(dots)]
				if v == avx512 {
					VBLENDMPD(negated, scale, mask(word, j), gradient)
				} else {
					VMULPD(b.signs(word, j), scale, gradient)
				}
				VMULPD(s.at(sigma), gradient, gradient)
				w := u.apply(s, gradient, decays, sums)
				if v == avx512 {
					VXORPD(signBit, w, mask(word.Offset(8), j), w)
					VADDPD(w, dot, dot)
				} else {
					VFMADD231PD(b.signs(word.Offset(8), j), w, dot)
				}
			}
		})
		returnFloat(v.sumLanes(fold(dots)).AsX())
	})
}
