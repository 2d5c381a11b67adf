package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBothAVX512StepsGiveTheSameBits(t *testing.T) {
	if Available()[0].Name != "avx512" {
		t.Skip("this processor has no AVX-512")
	}
	f := fixture{t, rand.New(rand.NewPCG(1, 2))}
	for _, d := range []int{64, 192, 1024} {
		for _, count := range []int{1, 2, 3, 8, 65, MaxBlock} {
			bits := f.words(d/WordBits*MaxBlock + SignGroup)
			sigma := f.floats(d, 1/float64(d))
			gamma := f.floats(count, 1)
			u, coef := f.floats(d, 1), f.floats(count, 1)
			otherU := slices.Clone(u)
			otherCoef := slices.Clone(coef)
			signStepsAVX512(u, sigma, bits, f.words(len(bits)), MaxBlock, coef, gamma)
			rotatingStepsAVX512(otherU, sigma, bits, f.words(len(bits)), MaxBlock, otherCoef, gamma)
			if !slices.Equal(u, otherU) || !slices.Equal(coef, otherCoef) {
				t.Errorf("they differ at d = %d over %d samples", d, count)
			}
		}
	}
}
