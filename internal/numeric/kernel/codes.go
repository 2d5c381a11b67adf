package kernel

import "encoding/binary"

// CodePlace returns where the code of coordinate i lies. It is its own inverse.
// The order is the one that Encode reaches with the fewest operations.
func CodePlace(i int) int { return i&^63 | i&7<<3 | i>>3&7 }

// Encode regroups the signs of some samples, a multiple of four, from words into codes.
// Bit 4+s of codes[q·width + CodePlace(i)] is that of coordinate i in sample 4q+s, and the low four bits are 0.
func Encode(codes []byte, width int, bits []uint64, stride, samples int) {
	const odd, pairs, high = 0x5555555555555555, 0x3333333333333333, 0xf0f0f0f0f0f0f0f0
	for k := range width / WordBits {
		for quad := range samples / Quad {
			words := (*[Quad]uint64)(bits[k*stride+quad*Quad:])
			out := (*[WordBits]byte)(codes[quad*width+k*WordBits:])
			a, b := swap(words[0], words[1], odd, 1)
			c, d := swap(words[2], words[3], odd, 1)
			a, c = swap(a, c, pairs, 2)
			b, d = swap(b, d, pairs, 2)
			binary.LittleEndian.PutUint64(out[0:], a<<4&high)
			binary.LittleEndian.PutUint64(out[8:], b<<4&high)
			binary.LittleEndian.PutUint64(out[16:], c<<4&high)
			binary.LittleEndian.PutUint64(out[24:], d<<4&high)
			binary.LittleEndian.PutUint64(out[32:], a&high)
			binary.LittleEndian.PutUint64(out[40:], b&high)
			binary.LittleEndian.PutUint64(out[48:], c&high)
			binary.LittleEndian.PutUint64(out[56:], d&high)
		}
	}
}

// PairSigns writes the products z_s∘z_t of an octet's words, in the order of LaneSolve.
func PairSigns(pairs *[OctetPairs]uint64, octet *[Octet]uint64) {
	a := octet[0]
	b := octet[1]
	c := octet[2]
	d := octet[3]
	e := octet[4]
	f := octet[5]
	g := octet[6]
	h := octet[7]
	pairs[0] = b ^ a
	pairs[1], pairs[2] = c^a, c^b
	pairs[3] = d ^ a
	pairs[4] = d ^ b
	pairs[5] = d ^ c
	pairs[6] = e ^ a
	pairs[7] = e ^ b
	pairs[8] = e ^ c
	pairs[9] = e ^ d
	pairs[10] = f ^ a
	pairs[11] = f ^ b
	pairs[12] = f ^ c
	pairs[13] = f ^ d
	pairs[14] = f ^ e
	pairs[15] = g ^ a
	pairs[16] = g ^ b
	pairs[17] = g ^ c
	pairs[18] = g ^ d
	pairs[19] = g ^ e
	pairs[20] = g ^ f
	pairs[21] = h ^ a
	pairs[22] = h ^ b
	pairs[23] = h ^ c
	pairs[24] = h ^ d
	pairs[25] = h ^ e
	pairs[26] = h ^ f
	pairs[27] = h ^ g
}

// EncodeAcross is Encode with the roles swapped, for a multiple of eight samples: a code holds four places of one sample.
// Bit 4+j of codes[q·samples + s] is that of sample s at place 4q+j.
func EncodeAcross(codes []byte, width int, bits []uint64, stride, samples int) {
	const high = 0xf0f0f0f0f0f0f0f0
	for k := range width / WordBits {
		for first := 0; first < samples; first += Octet {
			var rows [Octet]uint64
			for s, word := range bits[k*stride+first:][:Octet] {
				rows[s] = byPlace(word)
			}
			transposeBytes(&rows)
			out := codes[k*(WordBits/Quad)*samples+first:]
			for j, row := range &rows {
				binary.LittleEndian.PutUint64(out[2*j*samples:], row<<4&high)
				binary.LittleEndian.PutUint64(out[(2*j+1)*samples:], row&high)
			}
		}
	}
}

// byPlace moves bit i to CodePlace(i), which transposes a word as a square of bits.
func byPlace(word uint64) uint64 {
	moved := (word ^ word>>7) & 0x00aa00aa00aa00aa
	word ^= moved ^ moved<<7
	moved = (word ^ word>>14) & 0x0000cccc0000cccc
	word ^= moved ^ moved<<14
	moved = (word ^ word>>28) & 0x00000000f0f0f0f0
	return word ^ moved ^ moved<<28
}

func transposeBytes(r *[Octet]uint64) {
	const bytes, pairs, quads = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff
	a, b := swap(r[0], r[1], bytes, 8)
	c, d := swap(r[2], r[3], bytes, 8)
	e, f := swap(r[4], r[5], bytes, 8)
	g, h := swap(r[6], r[7], bytes, 8)
	a, c = swap(a, c, pairs, 16)
	b, d = swap(b, d, pairs, 16)
	e, g = swap(e, g, pairs, 16)
	f, h = swap(f, h, pairs, 16)
	r[0], r[4] = swap(a, e, quads, 32)
	r[1], r[5] = swap(b, f, quads, 32)
	r[2], r[6] = swap(c, g, quads, 32)
	r[3], r[7] = swap(d, h, quads, 32)
}

// swap exchanges the bits of b under a mask with those of a that lie so many places higher.
func swap(a, b, mask uint64, by uint) (uint64, uint64) {
	moved := (a>>by ^ b) & mask
	return a ^ moved<<by, b ^ moved
}
