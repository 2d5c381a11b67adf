package exponents_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/solver/exponents"
)

// estimate writes a table whose rows come from draw, with the target last, and reads it as `sweep data` does.
func estimate(t *testing.T, rows int, raw bool, draw func(*rand.Rand) []float64) (nu, r exponents.Exponent) {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for i := range len(draw(random)) - 1 {
		fmt.Fprintf(&text, "x%d,", i)
	}
	text.WriteString("y\n")
	for range rows {
		text.WriteString(strings.ReplaceAll(strings.Trim(fmt.Sprint(draw(random)), "[]"), " ", ",") + "\n")
	}
	path := filepath.Join(t.TempDir(), "a.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	set, err := dataset.Load(dataset.Options{Path: path, Target: "y", Raw: raw})
	if err != nil {
		t.Fatal(err)
	}
	s, err := set.Spectrum(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return exponents.Estimate(exponents.Spectrum{Values: s.Values, Optimum: s.Optimum, LeastRisk: s.LeastRisk, Rows: set.Rows})
}

func gaussian(r, nu float64) func(*rand.Rand) []float64 {
	return func(random *rand.Rand) (row []float64) {
		y := 0.001 * random.NormFloat64()
		for i := 1.0; i <= 30; i++ {
			x := math.Pow(i, -0.5/nu) * random.NormFloat64()
			row = append(row, x)
			y += math.Pow(i, -r/nu-0.5) * x
		}
		return append(row, y)
	}
}

func TestExponentsAreRecovered(t *testing.T) {
	for _, want := range [][2]float64{{0, 0.5}, {0.25, 1}, {0.5, 0.75}, {1, 0.5}} {
		nu, r := estimate(t, 5000, true, gaussian(want[0], want[1]))
		if !(math.Abs(r.Value-want[0]) <= 0.15 && math.Abs(nu.Value-want[1]) <= 0.1) {
			t.Errorf("got r %+v and ν %+v, want %v", r, nu, want)
		}
	}
	if nu, _ := estimate(t, 2000, false, gaussian(0.5, 0.5)); !math.IsNaN(nu.Value) || !strings.Contains(nu.Note, "no power law") {
		t.Errorf("a flat spectrum gave %+v", nu)
	}
}

// On the circle each cosine shares its eigenvalue with a sine, and an even target has no part in the sines.
func TestTiedEigenvaluesAreTakenTogether(t *testing.T) {
	const wantR, wantNu = 0.25, 0.5
	nu, r := estimate(t, 8000, true, func(random *rand.Rand) (row []float64) {
		angle, y := 2*math.Pi*random.Float64(), 0.0
		for k := 1.0; k <= 40; k++ {
			scale := math.Sqrt2 * math.Pow(k, -0.5/wantNu)
			row = append(row, scale*math.Cos(k*angle), scale*math.Sin(k*angle))
			y += math.Pow(k, -wantR/wantNu-0.5) * scale * math.Cos(k*angle)
		}
		return append(row, y)
	})
	if !(math.Abs(r.Value-wantR) <= 0.05 && math.Abs(nu.Value-wantNu) <= 0.06 && r.R2 > 0.9) {
		t.Errorf("got r %+v and ν %+v", r, nu)
	}
}

func ExampleEstimate() {
	s := exponents.Spectrum{Rows: 1e6}
	for i := 1.0; i <= 200; i++ {
		sigma := exponents.Eigenvalue(i, 0.5)
		s.Values = append(s.Values, sigma)
		s.Optimum = append(s.Optimum, math.Sqrt(sigma/i))
	}
	nu, r := exponents.Estimate(s)
	fmt.Printf("ν = %.1f, r = %.1f\n", nu.Value, r.Value)
	// Output: ν = 0.5, r = 0.5
}
