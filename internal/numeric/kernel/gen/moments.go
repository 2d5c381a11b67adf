package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func (v isa) moments() {
	v.function("moments", "func(p, c, shrink, gain, rate []float64, noise float64, steps int) float64")
	p := base("p")
	c := base("c")
	shrink := base("shrink")
	gain := base("gain")
	rate := base("rate")
	modes := length("p")
	steps := Load(Param("steps"), GP64())
	noise := v.floatParam("noise")
	s := v.sumLanes(v.sumOf(p, modes))
	total := v.zeros(1)[0]
	ifEmpty("c", func(empty bool) {
		loop(counter(), steps, 1, func() {
			VADDPD(noise, s, s)
			i := counter()
			masses := v.zeros(unroll)
			crosses := v.zeros(unroll)
			loop(i, modes, unroll*v.lanes, func() {
				for k := range unroll {
					at := func(slice Register) Mem { return element(slice, i).Offset(k * v.bytes()) }
					mass := v.load(at(p))
					VFMADD231PD(at(shrink), mass, mass)
					VFMADD231PD(at(gain), s, mass)
					VMOVUPD(mass, at(p))
					VADDPD(mass, masses[k], masses[k])
					if !empty {
						cross := v.load(at(c))
						VFNMADD231PD(at(rate), cross, cross)
						VADDPD(mass, cross, cross)
						VMOVUPD(cross, at(c))
						VADDPD(cross, crosses[k], crosses[k])
					}
				}
			})
			mass := fold(masses)
			if !empty {
				cross := fold(crosses)
				VFMSUB132PD(number(2), mass, cross)
				VADDPD(cross, total, total)
			}
			VMOVAPD(v.sumLanes(mass), s)
		})
		returnFloat(v.sumLanes(total).AsX())
	})
}

// sumOf adds up a slice lane by lane. Its length n is a multiple of the unrolled width.
func (v isa) sumOf(slice, n Register) VecVirtual {
	i, sums := counter(), v.zeros(unroll)
	loop(i, n, unroll*v.lanes, func() {
		for k, sum := range sums {
			VADDPD(element(slice, i).Offset(k*v.bytes()), sum, sum)
		}
	})
	return fold(sums)
}
