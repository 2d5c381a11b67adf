package leastsq

import (
	"fmt"
	"math"
	"slices"

	"github.com/sweep/sweep/internal/expr/formula"
)

// Anneals are the shapes that have a name. Any other is an expression in t and T.
var Anneals = []string{"none", "linear", "cosine", "wsd", "halving"}

// IsNamedAnneal reports whether an anneal is no expression.
func IsNamedAnneal(text string) bool { return text == "" || slices.Contains(Anneals, text) }

// A freeShape is the factor on the size of step t, from 1 to T, as a user's expression gives it.
type freeShape struct {
	formula formula.Formula
	total   int64
	branch  func(arguments ...any) string
}

// newFreeShape returns nil for a shape that has a name.
func newFreeShape(text string, total float64) (*freeShape, error) {
	if IsNamedAnneal(text) {
		return nil, nil
	}
	parsed, err := formula.Parse(text, "t", "T")
	return &freeShape{parsed, int64(total), formula.Branches(text, "t", "T")}, err
}

func (f *freeShape) of(t int64) float64 { return f.formula(min(t, f.total), f.total) }

// at is as in stepSizes. Between two steps it is linear.
func (f *freeShape) at(done, left float64) float64 {
	whole, part := math.Modf(done)
	t := int64(whole) + 1
	if left < done {
		t = f.total - int64(math.Ceil(left)) + 1
		part = math.Ceil(left) - left
	}
	if part == 0 {
		return f.of(t)
	}
	return (1-part)*f.of(t) + part*f.of(t+1)
}

// smoothOn reports whether the steps first..last lie on a polynomial, as far as nine of them show.
func (f *freeShape) smoothOn(first, last int64) bool {
	if last == first {
		return true
	}
	var steps []int64
	for k := range 9 {
		root := math.Sin(math.Pi * float64(k) / 16)
		steps = append(steps, min(last, first+int64(math.Round(root*root*float64(last-first)))))
	}
	steps[8] = last
	steps = slices.Compact(steps)
	if branch := f.branch(first, f.total); slices.ContainsFunc(steps, func(t int64) bool { return f.branch(t, f.total) != branch }) {
		return false
	}
	if last-first < 8 { // fewer steps would be held to a lower degree, which even a gentle curve misses
		return true
	}
	var places, values []float64
	for k := 0; k < len(steps); k += 2 {
		places = append(places, float64(steps[k]-first))
		values = append(values, f.of(steps[k]))
	}
	for k := 1; k < len(steps); k += 2 {
		miss := f.of(steps[k])
		for j, y := range values {
			for i, place := range places {
				if i != j {
					y *= (float64(steps[k]-first) - place) / (places[j] - place)
				}
			}
			miss -= y
		}
		const negligible = 1e-40 // even 1e18 such steps move nothing, and an exponential decay would else never end
		if !(math.Abs(miss) <= 1e-8*slices.Max(values)+negligible) {
			return false
		}
	}
	return true
}

const mostPieces = 2000

// starts returns the first step of each smooth piece, or of one more than mostPieces.
func (f *freeShape) starts() (starts []int64) {
	for first := int64(1); first <= f.total && len(starts) <= mostPieces; {
		starts = append(starts, first)
		good, bad := first, f.total+1
		for bad-good > 1 {
			if next := min(good+(good-first)+1, good+(bad-good)/2); f.smoothOn(first, next) {
				good = next
			} else {
				bad = next
			}
		}
		first = bad
	}
	return starts
}

// CheckAnneal finds what is wrong with an expression for the step sizes. If it must be smooth, it may have few corners.
func (c *Config) CheckAnneal(smooth bool) error {
	f, err := newFreeShape(c.Anneal, float64(c.T))
	if f == nil || err != nil {
		return err
	}
	steps := LogSteps(f.total, 64)
	for k := range int64(64) {
		steps = append(steps, f.total+1-steps[min(int(k), len(steps)-1)], 1+f.total/64*k)
	}
	for _, t := range steps {
		if factor := f.of(t); !(factor >= 0) || math.IsInf(factor, 1) {
			return fmt.Errorf("it is %g at t = %d, but must be finite and not negative; t runs from 1 to T", factor, t)
		}
	}
	if smooth && len(f.starts()) > mostPieces {
		return fmt.Errorf("it has over %d corners, which only solver sgd can follow", mostPieces)
	}
	return nil
}
