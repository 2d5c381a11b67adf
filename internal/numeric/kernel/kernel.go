// Package kernel holds the inner loops of the solvers: once in portable Go, and again in
// assembly for AVX2, AVX-512 and NEON. All sets give the same random bits and agree on
// floating-point results up to rounding.
package kernel

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"unsafe"
)

//go:generate go run -C gen . -out ../vector_amd64.s -stubs ../vector_amd64.go -pkg kernel
//go:generate go run -C gen ./neon -out ../vector_arm64

// Lengths that the kernels assume. Callers pad with zeros.
const (
	WordBits    = 64 // sign kernels take one bit of a word for each coordinate
	HashGroup   = 8  // Hash
	NormalGroup = 32 // Normals
	RowGroup    = 4  // Dot, Axpy, Update and RowSteps
	ModeGroup   = 32 // Moments
	SignGroup   = 8  // samples; twice so many readable words must also follow the last of a sign block
)

// MaxBlock is the most samples that a sign kernel takes at once.
const MaxBlock = 256

// A Set is one implementation of every kernel.
//
// The sign kernels read a block of samples z_0, z_1, … straight from random bits.
// Coordinate 64k+i of sample s is −1 if bit i of bits[k·stride+s] is set, and +1 if not.
// They may overwrite coef up to the next multiple of SignGroup, which must lie within its capacity.
type Set struct {
	Name string
	LaneKernels

	// Hash sets dst[i] = Mix(src[i]·mul + add).
	Hash func(dst, src []uint64, mul, add uint64)

	// Normals turns random words into independent normal variates with deviations scale.
	// Elements i and len/2+i form one Box–Muller pair.
	Normals func(dst []float64, words []uint64, scale []float64)

	// FirstNormals is Normals for the first element of each pair alone, so dst is half as long as words.
	FirstNormals func(dst []float64, words []uint64, scale []float64)

	// SignSteps takes one step for each sample in turn:
	// coef[s] ← gamma[s]·(⟨u,z_s⟩ − coef[s]), then u ← u − coef[s]·sigma∘z_s.
	// It overwrites scratch, which is as long as bits.
	SignSteps func(u, sigma []float64, bits, scratch []uint64, stride int, coef, gamma []float64)

	// SignDots sets coef[s] ← scale·(⟨u,z_s⟩ − coef[s]).
	SignDots func(u []float64, bits []uint64, stride int, coef []float64, scale float64)

	// SignSpread adds sigma∘Σ coef[s]·z_s to dst.
	SignSpread func(dst, sigma []float64, bits []uint64, stride int, coef []float64)

	// Dot returns ⟨x,y⟩ over the length of x.
	Dot func(x, y []float64) float64

	// Axpy adds a·x to dst.
	Axpy func(dst, x []float64, a float64)

	// RowSteps takes a step for each of at least one gamma: w ← w + gamma[k]·(y[k] − ⟨w,x[k]⟩)·x[k].
	// After each it adds w to sum, unless sum is empty.
	RowSteps func(w, sum []float64, x [][]float64, y []*float64, gamma []float64)

	// Update applies a [Rule] with the gradient scale·x.
	Update func(rule *[4]float64, w, velocity, sum, offset, x []float64, scale float64)

	// SignUpdate applies a [Rule] with the gradient scale·sigma∘z_0, and returns ⟨w,z_1⟩.
	SignUpdate func(rule *[4]float64, w, velocity, sum, offset, sigma []float64, bits []uint64, stride int, scale float64) float64

	// Fetch brings the start of each row, and its target, into the cache, so that their misses overlap. RowSteps does so itself.
	Fetch func(x [][]float64, y []*float64)

	// Moments repeats S = Σp + noise; p ← p + shrink∘p + S·gain. Unless c is empty, each
	// step also sets c ← c − rate∘c + p, and the result is Σ(2c − p) over modes and steps.
	Moments func(p, c, shrink, gain, rate []float64, noise float64, steps int) float64
}

// Available lists the sets that this processor can run, fastest first.
func Available() []*Set { return append(vectorSets(), &portable) }

// Selected returns the set that SWEEP_KERNEL names, or else the fastest.
var Selected = sync.OnceValues(func() (*Set, error) {
	want := os.Getenv("SWEEP_KERNEL")
	var names []string
	for _, set := range Available() {
		if want == "" || strings.EqualFold(want, set.Name) {
			return set, nil
		}
		names = append(names, set.Name)
	}
	return nil, fmt.Errorf("SWEEP_KERNEL is %q, but this processor runs only %s", want, strings.Join(names, ", "))
})

// Golden is the increment of the SplitMix64 generator.
const Golden = 0x9e3779b97f4a7c15

// Mix is the output function of SplitMix64: Mix(key + i·Golden) is word i of the stream key.
func Mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Pad rounds n up to a multiple of group.
func Pad(n, group int) int { return (n + group - 1) / group * group }

// Aligned returns n zeros that start on a cache line, so that no vector access straddles two.
func Aligned[T float64 | uint64](n int) []T {
	buffer := make([]T, n+8)
	skip := int(-uintptr(unsafe.Pointer(&buffer[0])) % 64 / 8)
	return buffer[skip : skip+n : skip+n]
}

// AlignedBehind returns as many zeros as an aligned vector has, for a loop that reads that vector and writes them.
// A load waits for an earlier store whose address is the same modulo 4 KiB, so they lie a little behind it.
func AlignedBehind(read []float64) []float64 {
	const page, lag = 4096, 512
	n := len(read)
	if 8*n <= lag {
		return Aligned[float64](n)
	}
	buffer := make([]float64, n+page/8)
	skip := int((uintptr(unsafe.Pointer(&read[0])) - lag - uintptr(unsafe.Pointer(&buffer[0]))) % page / 8)
	return buffer[skip : skip+n : skip+n]
}
