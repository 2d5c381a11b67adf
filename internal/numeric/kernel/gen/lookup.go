package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Under AVX-512 the kernels of a batch look sums up. Two registers hold all sixteen sums ±x₀±x₁±x₂±x₃,
// and one permutation picks, for each of eight lanes, the sum that four random bits ask for.

// maxSamples is kernel.MaxBlock.
const maxSamples = 256

// signPatterns returns for each of three bits a vector with −1 in the lanes whose number has it, and +1 in the others.
func signPatterns() (patterns [3]VecVirtual) {
	for bit := range patterns {
		patterns[bit] = avx512.load(constant(func(lane int) Constant { return F64(1 - 2*(lane>>bit&1)) }, 8))
	}
	return patterns
}

// signedSums returns the sixteen signed sums of the four numbers at x.
func signedSums(x Mem, patterns [3]VecVirtual) (low, high VecVirtual) {
	three := ZMM()
	low = ZMM()
	high = ZMM()
	VMULPD_BCST(x, patterns[0], three)
	VFMADD231PD_BCST(x.Offset(8), patterns[1], three)
	VFMADD231PD_BCST(x.Offset(16), patterns[2], three)
	fourth := avx512.broadcast(x.Offset(24))
	VADDPD(fourth, three, low)
	VSUBPD(fourth, three, high)
	return low, high
}

// addLookedUp adds to each lane of sum the entry that a nibble of the same lane of bits names.
func addLookedUp(sum, bits VecVirtual, nibble int, low, high VecVirtual) {
	picked := ZMM()
	VPSRLQ(Imm(uint64(4*nibble)), bits, picked)
	VPERMI2PD(high, low, picked)
	VADDPD(picked, sum, sum)
}

// signDotsAVX512 gives each sample a lane, and tabulates four coordinates of u for as many samples as it can.
func signDotsAVX512() {
	v := avx512
	v.function("signDots", dotsSignature)
	b := v.signBlock()
	u := base("u")
	n := length("u")
	scale := v.floatParam("scale")
	s := counter()
	patterns := signPatterns()
	for _, vectors := range []int{8, 2, 1} {
		end := clone(b.count)
		SUBQ(Imm(uint64(v.lanes*(vectors-1))), end)
		loop(s, end, vectors*v.lanes, func() {
			sums := v.zeros(vectors)
			b.overWords(n, func(i Register, word Mem) {
				bits := make([]VecVirtual, vectors)
				for k := range bits {
					bits[k] = v.load(word.Offset(k * v.bytes()))
				}
				for nibble := range wordBits / 4 {
					low, high := signedSums(element(u, i).Offset(32*nibble), patterns)
					for k, sum := range sums {
						addLookedUp(sum, bits[k], nibble, low, high)
					}
				}
			})
			for k, sum := range sums {
				storeResiduals(sum, scale, element(b.coef, s).Offset(k*v.bytes()))
			}
			ADDQ(U32(vectors*v.bytes()), b.bits)
		})
	}
	finish()
}

// spreadOctetsAVX512 gives each coordinate a lane, and tabulates the coefficients of four samples.
// It needs the number of samples to be a multiple of eight.
func spreadOctetsAVX512() {
	v := avx512
	TEXT("spreadOctets"+v.name, 0, spreadSignature)
	Pragma("noescape")
	b := v.signBlock()
	dst := base("dst")
	sigma := base("sigma")
	tables := GP64()
	patterns := signPatterns()
	LEAQ(AllocLocal(32*maxSamples+64).Offset(63), tables)
	ANDQ(I32(-64), tables)
	s, table := counter(), clone(tables)
	loop(s, b.count, 4, func() {
		low, high := signedSums(element(b.coef, s), patterns)
		VMOVUPD(low, Mem{Base: table})
		VMOVUPD(high, Mem{Base: table, Disp: 64})
		ADDQ(U32(128), table)
	})
	gather := newTransposer()
	b.overWords(length("dst"), func(i Register, word Mem) {
		s := counter()
		table := clone(tables)
		sums := v.zeros(8)
		loop(s, b.count, 8, func() {
			bits := gather(element(word.Base, s))
			for half := range 2 {
				low := v.load(Mem{Base: table, Disp: 128 * half})
				high := v.load(Mem{Base: table, Disp: 128*half + 64})
				for k, sum := range sums {
					addLookedUp(sum, bits, 2*k+half, low, high)
				}
			}
			ADDQ(U32(256), table)
		})
		v.addWeighted(element(dst, i), element(sigma, i), sums)
	})
	finish()
}

// newTransposer returns a function that regroups the words of eight samples by coordinate:
// bit t of byte k of lane l becomes the sign of coordinate 8k+l in sample t.
func newTransposer() func(words Mem) VecVirtual {
	var sampleBit [8]VecVirtual
	for t := range sampleBit {
		sampleBit[t] = avx512.load(word(0x0101010101010101 << t))
	}
	pairRows := avx512.load(constant(func(i int) Constant { return U8(i%2*8 + i%16/2) }, 64))
	orderPairs := avx512.load(constant(func(i int) Constant { return U16(i%4*8 + i/4) }, 32))
	return func(words Mem) VecVirtual {
		bytes := avx512.zeros(1)[0]
		for t, bit := range sampleBit {
			negative := K()
			KMOVQ(words.Offset(8*t), negative)
			VPADDB(bit, bytes, negative, bytes)
		}
		VPSHUFB(pairRows, bytes, bytes)
		VPERMW(bytes, orderPairs, bytes)
		return bytes
	}
}
