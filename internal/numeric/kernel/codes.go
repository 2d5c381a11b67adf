package kernel

import "encoding/binary"

// CodePlace returns where the code of coordinate i lies. It is its own inverse.
// The order is the one that Encode reaches with the fewest operations.
func CodePlace(i int) int { return i&^63 | i&7<<3 | i>>3&7 }

// Encode regroups the signs of some samples, a multiple of four, from words into codes.
// Bit 4+s of codes[q·width + CodePlace(i)] is that of coordinate i in sample 4q+s, and the low four bits are 0.
func Encode(codes []byte, width int, bits []uint64, stride, samples int) {
	const odd, pairs, high = 0x5555555555555555, 0x3333333333333333, 0xf0f0f0f0f0f0f0f0
	swap := func(a, b, mask uint64, by int) (uint64, uint64) {
		moved := (a>>by ^ b) & mask
		return a ^ moved<<by, b ^ moved
	}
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
