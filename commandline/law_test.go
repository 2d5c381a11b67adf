package commandline

import (
	"math"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

func (l *lab) lawMeets(want map[string][]float64, args ...string) {
	l.Helper()
	for _, row := range l.rows(append([]string{"report", "law"}, args...)...) {
		term := row["term"].(string)
		figures, listed := want[term]
		if !listed {
			continue
		}
		delete(want, term)
		if math.Abs(row["estimate"].(float64)-figures[0]) > 0.002*max(1, figures[0]/10) {
			l.Errorf("got %v, want %v", row, figures)
		}
		for i, end := range []string{"low", "high"}[:len(figures)-1] {
			if math.Abs(row[end].(float64)-figures[1+i]) > (figures[2]-figures[1])/5 {
				l.Errorf("got %v, want %v", row, figures)
			}
		}
	}
	if len(want) > 0 {
		l.Errorf("the table lacks %v", want)
	}
}

// The first figures are those of Besiroglu, Erdil, Barnett and You (2024).
func TestPublishedLaws(t *testing.T) {
	l := newLab(t)
	l.sweep("import", testkit.DataFile(t, "chinchilla_runs.csv"), "--metrics=loss", "--rename=Model Size=N",
		"--rename=Training FLOP=C", "--derive=D=C/(6*N)")
	l.lawMeets(map[string][]float64{
		"floor": {1.8172, 1.77, 1.87}, "scale:N": {477.8, 290, 750}, "scale:D": {2143, 1100, 5700},
		"exponent:N": {0.3473, 0.318, 0.373}, "exponent:D": {0.3672, 0.333, 0.415}, "share:N": {0.514, 0.48, 0.55},
	}, "--x=N,D", "--where=loss < 3.44")
	l.sweep("import", testkit.DataFile(t, "marin_comma.csv"), "--metrics=eval/paloma/macro_loss")
	l.lawMeets(map[string][]float64{"floor": {2.7054}, "exponent:parameter_count": {0.6520}, "exponent:throughput/total_tokens": {0.3496}},
		"--x=parameter_count,throughput/total_tokens")
}

// With loss = N^-0.5 + step^-0.5, the best N is the root of the budget, and the best loss falls as its fourth root.
func TestAFrontierFollowsCurves(t *testing.T) {
	l := newLab(t)
	l.sweepFunction(`def f(N):
    for step in [int(2 ** (k / 2)) for k in range(4, 50)]:
        yield {"step": step, "tokens": 8 * step, "loss": N ** -0.5 + step ** -0.5}`,
		"grid: {N: [16, 32, 64, 128, 256, 512, 1024, 2048, 4096]}")
	for _, budget := range [][]string{{"--budget=6*N*step"}, {"--budget=6*N*tokens", "--x=tokens"}} {
		rows := l.rows(append([]string{"report", "frontier", "--over=N", "--metric=loss"}, budget...)...)
		for i, want := range []float64{-0.25, 0.5} {
			if got, _ := rows[i]["estimate"].(float64); math.Abs(got-want) > 0.01 {
				t.Errorf("%v gives %v", budget, rows[i])
			}
		}
	}
}

func TestAFrontierIsPredictedOnlyAlongSteps(t *testing.T) {
	l := newLab(t)
	l.write("s.yaml", `{solver: exact, grid: {r: 0.1, nu: 0.5, d: 1e12, noise: 0, model_size: [4, 8, 16, 32, 64], n: 100000,
  sampling: fresh, L: 1, checkpoints: 30}}`)
	l.sweep("run", "s.yaml")
	for counter, predicts := range map[string]bool{"step": true, "sequence": false} {
		row := l.rows("report", "frontier", "--metric=last_risk", "--over=model_size", "--budget=model_size*"+counter, "--x="+counter)[0]
		if (row["predicted"] != nil) != predicts {
			t.Errorf("by %s: %v", counter, row)
		}
	}
}
