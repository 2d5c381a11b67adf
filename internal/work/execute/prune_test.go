package execute

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/solver"
)

func TestAHurdleIsJudgedByTheFirstPointAtOrPastIt(t *testing.T) {
	hurdles := &settings.Hurdles{Goal: settings.Goal{Metric: "loss"}, Steps: []float64{2, 4}, Limits: []float64{5, 3}}
	for want, losses := range map[float64][]float64{0: {9, 5, 4, 3, 9}, 2: {1, 6, 1, 1}, 4: {9, 5, 4, math.NaN()}} {
		j := &Job{Claim: &run.Claim{Setup: &run.Setup{Hurdles: hurdles}}, Rules: &settings.Sweep{}}
		j.Activate()
		j.watchHurdles()
		a := j.Try(func(ctx context.Context) (solver.Result, error) {
			for i, loss := range losses {
				j.Feed.Checkpoint(run.Checkpoint{Step: float64(i + 1), Metric: "loss", Value: loss})
			}
			return solver.Result{}, ctx.Err()
		})
		if got := j.referee.at; got != want || a.Pruned != (want > 0) || (a.Err != nil) != (want > 0) {
			t.Errorf("%v is pruned at %v with %v, want %v", losses, got, a.Err, want)
		}
	}
}

func TestABundleKeepsRunsThatShareTheirWorkTogether(t *testing.T) {
	shared := &run.Setup{Solver: "sgd", Form: "shared"}
	var pending []*run.Claim
	for i, tail := range []int{1, 2, 3} {
		params := fmt.Sprintf(`{"r":0,"nu":1,"d":4,"n":9,"b":1,"T":9,"L":%d,"gamma":0.1,"seed":%d}`, tail, i/2)
		pending = append(pending, &run.Claim{Run: int64(i), Setup: shared, Params: params})
	}
	lots := Bundle(slices.Values(pending))
	if len(lots) != 2 || !slices.Equal(lots[0].Runs, []int64{0, 1}) || !slices.Equal(lots[1].Runs, []int64{2}) {
		t.Error(lots)
	}
}
