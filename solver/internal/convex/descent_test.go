package convex

import (
	"math"
	"testing"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/numeric/kernel"
	"github.com/sweep/sweep/internal/testkit"
)

func load(t *testing.T, text string) *dataset.Set {
	set, err := dataset.Load(dataset.Options{Path: testkit.File(t, "d.csv", text), Target: "y", Raw: true})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// With x = 1 and y = 1 or 3, the squared loss is (w − 2)²/2 + ½, and full descent from 0 has w_t = 2 − 2(1−η)^t.
func TestFullDescentFollowsItsClosedForm(t *testing.T) {
	c := &Config{Method: "gd", Loss: "squared", Data: load(t, "x,y\n1,1\n1,3\n"), Radius: 5, Eta: 0.5, T: 4, B: 2, Project: true}
	curve, err := Run(t.Context(), c, kernel.Available()[0], []int64{4})
	mean := (0 + 1 + 1.5 + 1.75) / 4
	if want := (mean - 2) * (mean - 2) / 2; err != nil || math.Abs(curve[0].Value-want) > 1e-8 {
		t.Errorf("got %v, %v, want %v", curve, err, want)
	}
}

func TestTheOptimumLiesInTheBall(t *testing.T) {
	c := &Config{Method: "gd", Loss: "squared", Data: load(t, "x,y\n1,1\n1,3\n"), Radius: 1, Eta: 1, T: 1, B: 2, Project: true}
	curve, err := Run(t.Context(), c, kernel.Available()[0], []int64{1})
	if want := 2 - 0.5; err != nil || math.Abs(curve[0].Value-want) > 1e-8 {
		t.Errorf("the start is %v above the best point of the ball, want %v (%v)", curve, want, err)
	}
}

func TestRegretStaysUnderItsBound(t *testing.T) {
	const steps = 2500
	for seed := range int64(20) {
		c := &Config{Method: "ogd", Loss: "linear", Radius: 2, Eta: 2 / math.Sqrt(steps), T: steps, B: 1, Project: true, Seed: seed}
		curve, err := Run(t.Context(), c, kernel.Available()[0], []int64{steps})
		if err != nil || !(curve[0].Value <= 2*math.Sqrt(steps)) {
			t.Errorf("seed %d: %v, %v", seed, curve, err)
		}
	}
}

func TestTheGradientBoundCoversNoise(t *testing.T) {
	c := &Config{Loss: "squared", Data: load(t, "x,y\n1,1\n2,-3\n"), Radius: 1, GradientNoise: 3}
	if g, err := c.GradientBound(); err != nil || math.Abs(g-math.Hypot(2*(2+3), 3)) > 1e-12 {
		t.Error(g, err)
	}
}

func TestALongStepDivergesWithoutProjection(t *testing.T) {
	c := &Config{Method: "gd", Loss: "squared", Data: load(t, "x,y\n1,1\n1,3\n"), Radius: 1, Eta: 5, T: 1000, B: 2}
	if curve, err := Run(t.Context(), c, kernel.Available()[0], []int64{1000}); err != nil || !math.IsNaN(curve[0].Value) {
		t.Error(curve, err)
	}
}
