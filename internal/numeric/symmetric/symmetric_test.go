package symmetric

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/sweep/sweep/internal/numeric/kernel"
)

func TestTheDecompositionOfAGramMatrixIsGonums(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][2]int{{1, 1}, {5, 2}, {2, 3}, {400, 13}, {9, 40}, {200, 67}, {300, 270}} {
		for _, fall := range []float64{1, 0.7, 0} { // of the columns' scales, down to repeated zeros
			rows, size := shape[0], shape[1]
			x := mat.NewDense(rows, size, nil)
			weighted := mat.NewDense(rows, size, nil)
			weight := func(i int) float64 { return float64(1 + i%3) }
			x.Apply(func(_, j int, _ float64) float64 { return random.NormFloat64() * math.Pow(fall, float64(j*7%size)) }, x)
			weighted.Apply(func(i, _ int, v float64) float64 { return math.Sqrt(weight(i)) * v }, x)
			var want mat.SymDense
			want.SymOuterK(1, weighted.T())
			var reference mat.EigenSym
			reference.Factorize(&want, false)
			wantValues := reference.Values(nil)
			slices.Reverse(wantValues)
			for _, set := range kernel.Available() {
				gram := NewMatrix(size, size)
				AddGram(set, gram, rows, x.RawRowView, weight)
				reduced, _ := Reduce(t.Context(), set, gram)
				values, vectors, err := reduced.Eigen(gram)
				tolerance := 1e-13 * wantValues[0]
				if err != nil || floats.Distance(values, wantValues, math.Inf(1)) > tolerance {
					t.Fatalf("%s %v %v: got %v, want %v; %v", set.Name, shape, fall, values, wantValues, err)
				}
				for k, v := range vectors {
					var residual mat.VecDense
					residual.MulVec(&want, mat.NewVecDense(size, v[:size]))
					residual.AddScaledVec(&residual, -values[k], mat.NewVecDense(size, v[:size]))
					overlap := floats.Dot(v, vectors[k/2]) * float64(min(k, 1))
					if !(residual.Norm(2) <= tolerance && math.Abs(floats.Norm(v, 2)-1) < 1e-13 && math.Abs(overlap) < 1e-13) {
						t.Fatalf("%s %v %v: vector %d has the residual %v and the overlap %v",
							set.Name, shape, fall, k, residual.Norm(2), overlap)
					}
				}
			}
		}
	}
}
