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
			words, out := (*[Quad]uint64)(bits[k*stride+quad*Quad:]), (*[WordBits]byte)(codes[quad*width+k*WordBits:])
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
	a, b, c, d, e, f, g, h := octet[0], octet[1], octet[2], octet[3], octet[4], octet[5], octet[6], octet[7]
	pairs[0] = b ^ a
	pairs[1], pairs[2] = c^a, c^b
	pairs[3], pairs[4], pairs[5] = d^a, d^b, d^c
	pairs[6], pairs[7], pairs[8], pairs[9] = e^a, e^b, e^c, e^d
	pairs[10], pairs[11], pairs[12], pairs[13], pairs[14] = f^a, f^b, f^c, f^d, f^e
	pairs[15], pairs[16], pairs[17], pairs[18], pairs[19], pairs[20] = g^a, g^b, g^c, g^d, g^e, g^f
	pairs[21], pairs[22], pairs[23], pairs[24], pairs[25], pairs[26], pairs[27] = h^a, h^b, h^c, h^d, h^e, h^f, h^g
}
