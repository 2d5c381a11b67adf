package leastsq

import (
	"math/bits"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// All randomness is SplitMix64 read by counter: word i of the stream key is Mix(key + i·Golden).
// A seed has one stream for each purpose. Word j of its sample stream is the key of sample j's
// own stream, whose first two words give the noise and whose later ones give the coordinates.
const (
	purposeSamples = iota + 1
	purposeOrder
	purposeSketch

	noiseWords = 2
)

func word(key, i uint64) uint64 { return kernel.Mix(key + i*kernel.Golden) }

func streamKey(seed int64, purpose uint64) uint64 { return word(kernel.Mix(uint64(seed)), purpose) }

// below maps a random word to 0..n−1.
func below(word, n uint64) uint64 {
	high, _ := bits.Mul64(word, n)
	return high
}

// maxBlock is the most samples that are prepared at once.
const maxBlock = kernel.MaxBlock

var counters = func() []uint64 {
	values := kernel.Aligned[uint64](maxBlock)
	for i := range values {
		values[i] = uint64(i)
	}
	return values
}()

// An order gives the index of each sample that a run uses, in turn.
type order struct {
	kernels     *kernel.Set
	sampling    string
	key, n      uint64
	position    uint64
	permutation []uint32
	drawn       uint64 // one more than the epoch of permutation
}

// Up to this size a permutation is drawn whole. Above it a Feistel network computes one
// element at a time, in constant memory; on small sets that would not be uniform enough.
const storedPermutation = 1 << 16

func newOrder(c *Config, kernels *kernel.Set) *order {
	o := &order{kernels: kernels, sampling: c.Sampling, key: streamKey(c.Seed, purposeOrder), n: uint64(c.N)}
	if c.WholeFile && c.Sampling == "fresh" {
		o.sampling = "shuffle" // a file may be sorted
	}
	if o.sampling == "shuffle" && o.n <= storedPermutation {
		o.permutation = make([]uint32, o.n)
	}
	return o
}

// next fills indices, and may overwrite its capacity up to a whole hash group.
func (o *order) next(indices []uint64) {
	switch o.sampling {
	case "replacement":
		o.kernels.Hash(indices[:kernel.Pad(len(indices), kernel.HashGroup)], counters, kernel.Golden, o.key+o.position*kernel.Golden)
		for i, word := range indices {
			indices[i] = below(word, o.n)
		}
	case "fresh":
		for i := range indices {
			indices[i] = o.position + uint64(i)
		}
	default:
		epoch, place := o.position/o.n, o.position%o.n
		for i := range indices {
			if indices[i] = place; o.sampling == "shuffle" {
				indices[i] = o.shuffled(epoch, place)
			}
			if place++; place == o.n {
				epoch, place = epoch+1, 0
			}
		}
	}
	o.position += uint64(len(indices))
}

// shuffled returns an element of the epoch's permutation.
func (o *order) shuffled(epoch, place uint64) uint64 {
	key := word(o.key, epoch)
	if o.permutation == nil {
		return feistel(key, place, o.n)
	}
	if o.drawn != epoch+1 {
		o.drawn = epoch + 1
		for i := range o.n {
			j := below(word(key, i), i+1)
			o.permutation[i] = o.permutation[j]
			o.permutation[j] = uint32(i)
		}
	}
	return uint64(o.permutation[place])
}

// feistel permutes 0..n−1, by walking a permutation of the enclosing power of two.
func feistel(key, x, n uint64) uint64 {
	const roundPairs = 3
	size := uint(bits.Len64(n - 1))
	lowBits, highBits := size/2, size-size/2
	for {
		high, low := x>>lowBits, x&(1<<lowBits-1)
		for round := range uint64(roundPairs) {
			high ^= word(key, low<<3|2*round) >> (64 - highBits)
			low ^= word(key, high<<3|(2*round+1)) >> (64 - lowBits)
		}
		if x = high<<lowBits | low; x < n {
			return x
		}
	}
}

// A sampler prepares the keys and the noise of a block of synthetic samples.
type sampler struct {
	kernels           *kernel.Set
	key               uint64
	keys, words       []uint64
	noise, deviations []float64
}

func newSampler(c *Config, kernels *kernel.Set, block int) sampler {
	size := kernel.Pad(block, kernel.NormalGroup/2)
	s := sampler{
		kernels: kernels, key: streamKey(c.Seed, purposeSamples),
		keys: kernel.Aligned[uint64](size), words: kernel.Aligned[uint64](2 * size),
		noise: kernel.Aligned[float64](size), deviations: kernel.Aligned[float64](size),
	}
	for i := range s.deviations {
		s.deviations[i] = c.Noise
	}
	return s
}

// draw returns the samples' keys, padded to a hash group, and their noise.
func (s *sampler) draw(indices []uint64) (keys []uint64, noise []float64) {
	hashed := kernel.Pad(len(indices), kernel.HashGroup)
	half := kernel.Pad(len(indices), kernel.NormalGroup/2)
	keys = s.keys[:hashed]
	s.kernels.Hash(keys, indices[:hashed], kernel.Golden, s.key)
	s.wordsAt(s.words, keys, 0)
	s.wordsAt(s.words[half:], keys, 1)
	// Only the first variate of each pair is used, since a sample depends on its own key alone.
	s.kernels.FirstNormals(s.noise[:half], s.words, s.deviations)
	return keys, s.noise[:len(indices)]
}

// wordsAt writes word i of each sample's stream.
func (s *sampler) wordsAt(dst, keys []uint64, i int) {
	s.kernels.Hash(dst[:len(keys)], keys, 1, uint64(i+1)*kernel.Golden)
}
