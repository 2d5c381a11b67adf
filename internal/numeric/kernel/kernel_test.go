package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const guard = 12345.678

// fixture makes random slices with guard values on both sides, and checks the guards when the test ends.
type fixture struct {
	*testing.T
	rng *rand.Rand
}

func (f fixture) floats(n int, scale float64) []float64 {
	buffer := slices.Repeat([]float64{guard}, Pad(n, SignGroup)+16)
	for i := range n {
		buffer[8+i] = scale * f.rng.Float64()
	}
	f.Cleanup(func() {
		for _, v := range slices.Concat(buffer[:8], buffer[len(buffer)-8:]) {
			if v != guard {
				f.Errorf("a kernel wrote outside a slice of %d", n)
			}
		}
	})
	return buffer[8 : 8+n]
}

func (f fixture) words(n int) []uint64 {
	words := make([]uint64, n)
	for i := range words {
		words[i] = f.rng.Uint64()
	}
	return words
}

func (f fixture) near(what string, got, want []float64) {
	f.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= 1e-11*(1+math.Abs(want[i]))) {
			f.Fatalf("%s: element %d of %d is %v, want %v", what, i, len(want), got[i], want[i])
		}
	}
}

func eachSet(t *testing.T, test func(f fixture, set *Set)) {
	for _, set := range Available() {
		t.Run(set.Name, func(t *testing.T) { test(fixture{t, rand.New(rand.NewPCG(1, 2))}, set) })
	}
}

func TestMixIsSplitMix64(t *testing.T) {
	// The first outputs of the reference implementation for seed 1234567.
	for i, want := range []uint64{6457827717110365317, 3203168211198807973, 9817491932198370423} {
		if got := Mix(1234567 + uint64(i+1)*Golden); got != want {
			t.Errorf("word %d is %d, want %d", i, got, want)
		}
	}
}

func TestHash(t *testing.T) {
	eachSet(t, func(f fixture, set *Set) {
		src, dst := f.words(24), make([]uint64, 25)
		set.Hash(dst[:24], src, Golden, 77)
		for i, x := range src {
			if dst[i] != Mix(x*Golden+77) || dst[24] != 0 {
				f.Fatalf("word %d is wrong, or the word after the last was written", i)
			}
		}
	})
}

func TestNormalsAgreeWithTheLibrary(t *testing.T) {
	eachSet(t, func(f fixture, set *Set) {
		const n = 1 << 14
		words := f.words(n)
		scale := f.floats(n, 2)
		got := f.floats(n, 0)
		want := make([]float64, n)
		copy(words, []uint64{0, math.MaxUint64, 1 << 12, 1 << 63})
		copy(words[n/2:], []uint64{1 << 63, 0, math.MaxUint64, 1})
		set.Normals(got, words, scale)
		normals(want, words, scale)
		f.near("normals", got, want)
		first := f.floats(n/2, 0)
		set.FirstNormals(first, words, scale)
		f.near("first normals", first, want[:n/2])
	})
}

func TestSignKernels(t *testing.T) {
	eachSet(t, func(f fixture, set *Set) {
		for _, d := range []int{64, 128, 192, 256, 320, 1024} {
			for _, count := range []int{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 31, 57, 63, 64, 65, 90, MaxBlock} {
				const stride = MaxBlock
				bits := f.words(d/WordBits*stride + SignGroup)
				sign := func(s, i int) float64 { return 1 - 2*float64(bits[i/64*stride+s]>>(i%64)&1) }
				u := f.floats(d, 1)
				sigma := f.floats(d, 1/float64(d))
				coef := f.floats(count, 1)
				gamma := f.floats(count, 1)
				wantU := slices.Clone(u)
				wantCoef := slices.Clone(coef)
				residual := func(s int) float64 {
					e := -wantCoef[s]
					for i := range d {
						e += wantU[i] * sign(s, i)
					}
					return e
				}
				spread := func(s int, by float64) {
					for i := range d {
						wantU[i] += by * sigma[i] * sign(s, i)
					}
				}

				set.SignSteps(u, sigma, bits, f.words(len(bits)), stride, coef, gamma)
				for s := range count {
					wantCoef[s] = gamma[s] * residual(s)
					spread(s, -wantCoef[s])
				}
				f.near("steps", slices.Concat(u, coef), slices.Concat(wantU, wantCoef))

				set.SignDots(u, bits, stride, coef, 0.3)
				for s := range count {
					wantCoef[s] = 0.3 * residual(s)
				}
				f.near("dots", coef, wantCoef)

				set.SignSpread(u, sigma, bits, stride, coef)
				for s := range count {
					spread(s, wantCoef[s])
				}
				f.near("spread", u, wantU)
			}
		}
	})
}

func TestRowKernels(t *testing.T) {
	eachSet(t, func(f fixture, set *Set) {
		for d := RowGroup; d <= 140; d += RowGroup {
			count := 1 + d%37
			w := f.floats(d, 1)
			sum := f.floats(d, 1)
			y := f.floats(count, 1)
			gamma := f.floats(count, 1/float64(d))
			x := make([][]float64, count)
			targets := make([]*float64, count)
			for k := range x {
				x[k], targets[k] = f.floats(d, 1), &y[k]
			}
			wantW := slices.Clone(w)
			wantSum := slices.Clone(sum)
			product := func(row []float64) (sum float64) {
				for i := range d {
					sum += wantW[i] * row[i]
				}
				return sum
			}
			for t := range 2 * count {
				k := t % count
				a := gamma[k] * (y[k] - product(x[k]))
				for i := range d {
					wantW[i] += a * x[k][i]
					wantSum[i] += float64(t/count) * wantW[i]
				}
			}
			for i := range d {
				wantW[i] += 0.5 * x[0][i]
			}
			set.RowSteps(w, nil, x, targets, gamma)
			set.RowSteps(w, sum, x, targets, gamma)
			set.Axpy(w, x[0], 0.5)
			f.near("rows", slices.Concat(w, sum, []float64{set.Dot(w, x[0])}), slices.Concat(wantW, wantSum, []float64{product(x[0])}))
		}
	})
}

func TestMoments(t *testing.T) {
	eachSet(t, func(f fixture, set *Set) {
		for _, tail := range []int{0, 96} {
			p := f.floats(96, 1)
			c := f.floats(tail, 1)
			shrink := f.floats(96, -0.1)
			gain := f.floats(96, 1e-3)
			rate := f.floats(96, 0.1)
			wantP, wantC := slices.Clone(p), slices.Clone(c)
			want := moments(wantP, wantC, shrink, gain, rate, 0.5, 7)
			got := set.Moments(p, c, shrink, gain, rate, 0.5, 7)
			f.near("moments", slices.Concat(p, c, []float64{got}), slices.Concat(wantP, wantC, []float64{want}))
		}
	})
}

func BenchmarkKernels(b *testing.B) {
	const count = 64
	for _, set := range Available() {
		for _, d := range []int{64, 256, 1024} {
			u := Aligned[float64](d)
			sigma := Aligned[float64](d)
			coef := Aligned[float64](count)
			gamma := Aligned[float64](count)
			bits := Aligned[uint64](d + SignGroup)
			keys := Aligned[uint64](d)
			for i := range d {
				bits[i] = Mix(uint64(i))
			}
			measure := func(name string, samples int, call func()) {
				b.Run(fmt.Sprintf("%s/d=%d/%s", set.Name, d, name), func(b *testing.B) {
					for b.Loop() {
						call()
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N*samples), "ns/sample")
				})
			}
			measure("steps", count, func() { set.SignSteps(u, sigma, bits, keys, count, coef, gamma) })
			measure("dots", count, func() { set.SignDots(u, bits, count, coef, 1) })
			measure("spread", count, func() { set.SignSpread(u, sigma, bits, count, coef) })
			measure("hash", 1, func() { set.Hash(keys, bits, 1, 2) })
			measure("normals", 1, func() { set.Normals(u, bits, sigma) })
		}
	}
}

// The other lane kernels are held to the textbook loop, and to gonum, by the packages that use them.
func TestCodesHoldTheSignsOfFourSamples(t *testing.T) {
	const width, stride, samples = 128, 16, 12
	f := fixture{t, rand.New(rand.NewPCG(1, 2))}
	bits := f.words(width / WordBits * stride)
	codes := make([]byte, samples/Quad*width)
	Encode(codes, width, bits, stride, samples)
	for s := range samples {
		for i := range width {
			code := codes[s/Quad*width+CodePlace(i)]
			if uint64(code>>(4+s%Quad)&1) != bits[i/WordBits*stride+s]>>(i%WordBits)&1 || code%16 != 0 {
				t.Fatalf("coordinate %d of sample %d is wrong", i, s)
			}
		}
	}
}
