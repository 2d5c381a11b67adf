package leastsq

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

// plausible fails a χ² statistic that lies in either tail of one in a million.
func plausible(t *testing.T, what string, statistic float64, freedom int) {
	t.Helper()
	if p := (distuv.ChiSquared{K: float64(freedom)}).CDF(statistic); !(p > 1e-6 && p < 1-1e-6) {
		t.Errorf("%s: χ² is %.1f with %d degrees of freedom", what, statistic, freedom)
	}
}

func uniform(t *testing.T, what string, counts []float64) {
	t.Helper()
	plausible(t, what, stat.ChiSquare(counts, slices.Repeat([]float64{stat.Mean(counts, nil)}, len(counts))), len(counts)-1)
}

// Each row holds two neighbouring draws with their noise, so its products cover pairs within a sample and across samples or seeds.
func TestDrawsAreUncorrelatedAcrossSeedsSamplesAndCoordinates(t *testing.T) {
	const rows = 2000
	for _, gaussian := range []bool{false, true} {
		for name, place := range map[string]func(k int64) (seed int64, sample uint64){
			"samples":  func(k int64) (int64, uint64) { return 1, uint64(k) },
			"seeds":    func(k int64) (int64, uint64) { return k, 0 },
			"diagonal": func(k int64) (int64, uint64) { return k, uint64(2*rows - k) },
			"strided":  func(k int64) (int64, uint64) { return 7, uint64(k) << 32 },
		} {
			var sums []float64
			for k := range int64(rows) {
				row := []float64{1}
				for _, draw := range []int64{2 * k, 2*k + 1} {
					seed, j := place(draw)
					z, noise := sampleAt(&Config{D: 70, Noise: 1, Gaussian: gaussian, Seed: seed}, j)
					row = append(append(row, z...), noise)
				}
				if sums == nil {
					sums = make([]float64, len(row)*(len(row)-1)/2)
				}
				at := 0
				for i, x := range row {
					for _, y := range row[:i] {
						sums[at] += x * y
						at++
					}
				}
			}
			statistic := 0.0
			for _, sum := range sums {
				statistic += sum * sum / rows
			}
			plausible(t, name, statistic, len(sums))
			if worst := max(slices.Max(sums), -slices.Min(sums)) / math.Sqrt(rows); worst > 5.7 {
				t.Errorf("%s: one pair is correlated by %.1f standard errors", name, worst)
			}
		}
	}
}

func TestNoiseIsNormal(t *testing.T) {
	for _, set := range kernel.Available() {
		c := &Config{Noise: 1, N: 1 << 40, Sampling: "fresh", Seed: 5}
		s := newSampler(c, set, maxBlock)
		o := newOrder(c, set)
		indices := make([]uint64, maxBlock)
		counts := make([]float64, 1000)
		for range 1000 {
			o.next(indices)
			_, noise := s.draw(indices)
			for _, x := range noise {
				counts[int(distuv.UnitNormal.CDF(x)*float64(len(counts)))]++
			}
		}
		uniform(t, set.Name, counts)
	}
}

func TestPairsOfIndicesAreUniform(t *testing.T) {
	const n = 30
	o := newOrder(&Config{N: n, Sampling: "replacement", Seed: 1}, kernel.Available()[0])
	indices := make([]uint64, 200)
	counts := make([]float64, n*n)
	for range 500 {
		o.next(indices)
		for pair := range slices.Chunk(indices, 2) {
			counts[pair[0]*n+pair[1]]++
		}
	}
	uniform(t, "pairs", counts)
}

func TestShuffleGivesANewPermutationEachPass(t *testing.T) {
	for _, n := range []int64{50, storedPermutation + 1, 100_003} {
		o := newOrder(&Config{N: n, Sampling: "shuffle", Seed: 1}, kernel.Available()[0])
		first := make([]uint64, n)
		second := make([]uint64, n)
		o.next(first)
		o.next(second)
		if slices.Equal(first, second) {
			t.Errorf("n %d: two passes are the same", n)
		}
		counts := make([]float64, 400)
		for i := int64(1); i < n; i += 2 {
			counts[first[i-1]*20/uint64(n)*20+first[i]*20/uint64(n)]++
		}
		if n > 1000 {
			uniform(t, "neighbours", counts)
		}
		for _, pass := range [][]uint64{first, second} {
			if slices.Sort(pass); len(slices.Compact(pass)) != int(n) || pass[n-1] != uint64(n-1) {
				t.Errorf("n %d: a pass is no permutation", n)
			}
		}
	}
}
