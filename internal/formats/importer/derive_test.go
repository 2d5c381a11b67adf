package importer

import (
	"math"
	"testing"

	"github.com/sweep/sweep/internal/run"
)

func TestDerivingGoesPastAStepThatIsNoNumber(t *testing.T) {
	e, err := parseEdits(Options{Derive: []string{"twice=2*loss"}})
	if err != nil {
		t.Fatal(err)
	}
	in := run.Incoming{
		Metrics: e.renamed(map[string]any{"loss": 2.0}),
		Curve:   []run.Checkpoint{{Step: math.NaN(), Metric: "loss", Value: 1}, {Step: 1, Metric: "loss", Value: 2}},
	}
	if err := e.derive(&in, func(string) bool { return false }); err != nil || len(in.Curve) != 4 || in.Curve[2].Value != 4 {
		t.Errorf("the curve is %v: %v", in.Curve, err)
	}
}
