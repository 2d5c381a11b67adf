package series_test

import (
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/report/notes"
	"github.com/sweep/sweep/internal/report/series"
	"github.com/sweep/sweep/internal/testkit/studies"
	"github.com/sweep/sweep/solver"
	"github.com/sweep/sweep/sweep"
)

// revisable is an echo whose theory a test can correct.
type revisable struct{ studies.Echo }

var revisedSlope atomic.Int64

func (revisable) Describe() solver.Info {
	return solver.Info{Name: "revisable", Version: 1, Open: true}
}

func (revisable) Resolve(p solver.Point) (solver.Task, error) {
	return solver.Task{Params: p.Values, Theory: solver.Theory{Slope: new(float64(revisedSlope.Load()))}}, nil
}

func init() {
	solver.Register(studies.Echo{})
	solver.Register(revisable{})
}

func open(t *testing.T, db *sweep.DB) *series.Study {
	stored, found := studies.Stored(t, db)
	study, err := series.Open(t.Context(), stored, found)
	if err != nil {
		t.Fatal(err)
	}
	return study
}

func judged(t *testing.T, db *sweep.DB, options series.RateOptions) []*series.Rate {
	t.Helper()
	rates, err := open(t, db).FitRates(t.Context(), options)
	if err == nil {
		err = rates.Judge(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return rates.Rates
}

func TestANameMeansAnAxisThenAMetricThenABuiltIn(t *testing.T) {
	db := studies.Run(t, "{solver: echo, grid: {lr: [1, 2, 4]}, derive: {out_lr: lr^2, out_loss: lr, out_seconds: lr^3}}")
	for _, c := range []struct {
		x, metric string
		slope     float64
	}{
		{"lr", "loss", 1}, {"params.lr", "loss", 1}, {"lr", "lr", 2}, {"lr", "params.lr", 1},
		{"metrics.lr", "loss", 0.5}, {"lr", "seconds", 3},
	} {
		rate := judged(t, db, series.RateOptions{X: c.x, Metric: c.metric, Along: "lr"})[0]
		if math.Abs(rate.Slope.Value-c.slope) > 1e-12 {
			t.Errorf("%+v: the slope is %v", c, rate.Slope.Value)
		}
	}
}

func TestConditionsAndXSeeHelpersAndParameters(t *testing.T) {
	db := studies.Run(t, "{solver: exact, grid: {r: 0, nu: 0.5, k: [1, 2, 3, 4]}, derive: {half: 50 * 2^k, n: 2 * half}}")
	for where, cells := range map[string]int{"half > 100": 3, "T >= 800": 2, "params.k == 1": 1} {
		if g, err := open(t, db).Load(t.Context(), where); err != nil || len(g.Cells) != cells {
			t.Errorf("%s: got %v", where, err)
		}
	}
	byN := judged(t, db, series.RateOptions{})[0]
	byHelper := judged(t, db, series.RateOptions{X: "half"})[0]
	if !(math.Abs(byN.Slope.Value-byHelper.Slope.Value) < 1e-12) {
		t.Errorf("the slopes are %v and %v", byN.Slope, byHelper.Slope)
	}
}

func TestALateSlopeThatIsOffWithholdsAgreement(t *testing.T) {
	db := studies.Run(
		t,
		"{solver: echo, grid: {n: [1, 10, 100, 1000, 10000]}, derive: {out_excess_risk: 'n < 100 ? (n/100)^-1.2 : (n/100)^-0.8'}}",
	)
	rate := judged(t, db, series.RateOptions{Theory: "-1"})[0]
	late := slices.ContainsFunc(rate.Notes, func(n notes.Note) bool { _, is := n.(notes.LateSlope); return is })
	if math.Abs(rate.Slope.Value+1) > 1e-9 || rate.Verdict != fit.Inconclusive || !late {
		t.Errorf("got %+v", rate)
	}
}

func TestAWinnerOnTheEdgeIsSaidFirst(t *testing.T) {
	for grid, want := range map[string]string{
		"gamma: [0.02, 0.05, 0.1]":                         "smallest gamma",
		"gamma: [0.00001, 0.00002]":                        "largest gamma",
		"gamma: [0.0001, 0.0005, 0.002, 0.008, 0.03, 0.1]": "",
		"gamma: 0.1, tail: [0.25, 0.5, 1]":                 "", // it can go no further
		"gamma: 0.1, checkpoints: [1, 2]":                  "", // it makes no difference
	} {
		db := studies.Run(t, "{solver: exact, grid: {r: 0.5, nu: 0.5, n: [1e4, 3e4, 1e5], "+grid+"}}")
		over := series.Without(open(t, db).Sweep.Settings.Varying, "n")
		texts := append(notes.Texts(judged(t, db, series.RateOptions{BestOver: over})[0].Notes), "")
		if strings.Contains(strings.Join(texts, ""), "edge") != (want != "") || !strings.Contains(texts[0], want) {
			t.Errorf("%s: got %q", grid, texts)
		}
	}
}

func TestRolesSayWhatMayBeChosen(t *testing.T) {
	for text, want := range map[string][]string{
		"{solver: echo, grid: {r: [4, 8], d: [1, 2], loss: [a, b], n: [1, 2]}}":                      {"r", "d", "loss"},
		"{solver: exact, grid: {r: [0, 1], nu: 1, d: [1, 2], n: [1, 2], b: [1, 2], tail: [0.5, 1]}}": {"b", "tail"},
	} {
		g, err := open(t, studies.Plan(t, text)).Load(t.Context(), "")
		if err != nil || !slices.Equal(g.MethodAxes(), want) {
			t.Errorf("%s: got %v, %v", text, g.MethodAxes(), err)
		}
	}
}

func TestDivergedRunsKeepTheirMainMetric(t *testing.T) {
	rate := judged(t, studies.Run(t, "grid: {r: 0, nu: 0.5, gamma: 10, n: [100, 200, 400]}"), series.RateOptions{})[0]
	if rate.Metric != (names.Field{Source: names.Metric, Name: "excess_risk"}) || len(rate.Diverged) != 3 {
		t.Errorf("got %+v", rate)
	}
}

func TestACorrectedTheoryReachesStoredRuns(t *testing.T) {
	const text = "{solver: revisable, grid: {n: [1, 2, 4]}, derive: {out_excess_risk: 1/n}}"
	revisedSlope.Store(-2)
	db := studies.Run(t, text)
	for _, slope := range []int64{-1, -3, -2} {
		revisedSlope.Store(slope)
		if plan := studies.Replan(t, db, text); plan.Finished != 3 {
			t.Errorf("runs were not reused: %+v", plan)
		}
		if rate := judged(t, db, series.RateOptions{})[0]; rate.Theory != float64(slope) || (rate.Verdict == fit.Agrees) != (slope == -1) {
			t.Errorf("got %+v, want the theory %d", rate, slope)
		}
		for result, err := range db.Results(t.Context(), "") {
			if err != nil || result.TheoreticalRate != math.Pow(result.Params.Float("n"), float64(slope)) {
				t.Errorf("the view has %+v, %v", result, err)
			}
		}
	}
}
