package commandline

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sweep/sweep/internal/testkit"
	"github.com/sweep/sweep/internal/value"
)

// learner has a curve, a cliff and a choice. It does not pause, so it often ends before it can be stopped.
const learner = `BEGIN {
  if (x > 0.9) exit 1
  for (step = 1; step <= 27; step++)
    printf "{\"step\": %d, \"loss\": %.9f}\n", step, (x - 0.1 * k) ^ 2 + (rule == "b") + 1 / step + seed / 100
}`

const prunedSearch = `command: [awk, -v, "x={x}", -v, "k={k}", -v, "rule={rule}", -v, "seed={seed}", -f, learner.awk]
grid: {k: [2, 6]}
replicates: 2
search: {over: {x: {from: 0, to: 1}, rule: [a, b]}, minimize: loss, trials: 24, parallel: 2, prune: true}`

func (l *lab) writeSearch() {
	testkit.Program(l, "awk")
	l.write("learner.awk", learner)
	l.write("a.yaml", prunedSearch)
}

func TestAPrunedRunKeepsItsCurveAndEntersNoMean(t *testing.T) {
	l := newLab(t)
	l.writeSearch()
	_ = l.start("run", "a.yaml").Wait()
	if pruned := l.count("results WHERE state = 'pruned'"); pruned < 20 {
		t.Fatalf("only %d of 96 runs were pruned", pruned)
	}
	l.has(0, `results r WHERE state = 'pruned' AND (SELECT count(*) FROM curves c WHERE c.run_id = r.run_id) NOT IN (1, 3, 9)`)
	for _, row := range l.rows("report", "best") {
		if want := 1.0/27 + 0.015; math.Abs(row["mean"].(float64)-want) > 1e-3 || row["rule"] != "a" {
			t.Errorf("the best is %v, want %v", row, want)
		}
	}
	pruned := l.rows("query", "SELECT point ->> 'x' AS x, point ->> 'rule' AS rule, point ->> 'k' AS k FROM results WHERE state = "+
		"'pruned'")[0]
	l.write("b.yaml", strings.Split(prunedSearch, "search:")[0])
	l.start("run", "b.yaml", "x="+value.JSON(pruned["x"]), "rule="+pruned["rule"].(string), "k="+value.JSON(pruned["k"])).exits(0, "2 new")
	l.sweep("check")
}

func TestKillsAndWorkersDoNotChangeTheTrials(t *testing.T) {
	testkit.Long(t)
	kills := 100
	if testing.Short() {
		kills = 10
	}
	for _, workers := range []string{"--workers=1", "--workers=4"} {
		t.Run(workers, func(t *testing.T) {
			l, rng := newLab(t), rand.New(rand.NewPCG(1, 2))
			l.writeSearch()
			start := time.Now()
			_ = l.start("run", "a.yaml", "--db=calm.db", "--workers=2").Wait()
			pause := time.Since(start) / 10
			want := l.outcomes("calm.db")
			// A kill counts only if it hits a search that is under way. One that ends is compared, and started anew.
			for landed, search := 0, 0; landed < kills; search++ {
				db := fmt.Sprintf("%d.db", search)
				for {
					p := l.start("run", "a.yaml", "--db", db, workers)
					timer := time.AfterFunc(time.Duration(rng.Float64()*float64(pause)), func() { p.signal(syscall.SIGKILL) })
					if landed >= kills {
						timer.Stop()
					}
					if _ = p.Wait(); p.ProcessState.Exited() {
						break
					}
					landed++
				}
				if got := l.outcomes(db); got != want {
					t.Fatalf("after %d kills the trials are\n%s\nwant\n%s", landed, got, want)
				}
			}
		})
	}
}

func TestATunedRateIsThatOfTheory(t *testing.T) {
	testkit.Long(t)
	l := newLab(t)
	l.write("a.yaml", l.sweep("example", "tuned-rates"))
	l.sweep("run", "a.yaml")
	if rate := l.rows("report", "rates", "--check")[0]; math.Abs(rate["slope"].(float64)-rate["theory"].(float64)) > 0.01 {
		t.Errorf("the rate is %v", rate)
	}
}

func TestEachTrialHasItsOwnRunWhereTheSeedIsNoAxisOfItsOwn(t *testing.T) {
	const search = "\nsearch: {over: {gamma: {from: 1e-4, to: 0.5, scale: log}}, trials: 8, parallel: 4}"
	for name, grid := range map[string]string{
		"derived": "grid: {r: 0.5, nu: 0.5, n: [100, 200], d: 16}\nderive: {seed: n / 100}",
		"zipped":  "grid: {r: 0.5, nu: 0.5, n: [100, 200], seed: [1, 2], d: 16}\nzip: [[n, seed]]",
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t)
			l.write("a.yaml", grid+search)
			l.sweep("run", "a.yaml")
			l.has(16, "results")
			l.has(16, "results WHERE gamma = point ->> 'gamma' AND seed = n / 100")
		})
	}
}

// Each loss approaches one of six functions. The truth is each variable's total Sobol index, scaled to add up to 1.
func TestImportanceAfterPruningIsRightOrWithheld(t *testing.T) {
	testkit.Long(t)
	testkit.Program(t, "awk")
	functions := map[string][3]float64{
		"2*(a-0.5)^2 + 0.01*b + 0.01*c":               {1, 0, 0},
		"3*a + 2*b + c":                               {9.0 / 14, 4.0 / 14, 1.0 / 14},
		"2*(a-0.5)^2 + (b-0.5)^2 + 0.5*(c-0.5)^2":     {16.0 / 21, 4.0 / 21, 1.0 / 21},
		"(a-0.5) * (b-0.5) + 0*c":                     {0.5, 0.5, 0},
		"sin(6.283185*a) + 0.5*sin(6.283185*b) + 0*c": {0.8, 0.2, 0},
		"a*b + c": {0.2, 0.2, 0.6},
	}
	l := newLab(t)
	var right, wrong, withheld int
	for function, truth := range functions {
		l.write("f.awk", `BEGIN { for (step = 1; step <= 27; step++) printf "{\"step\": %d, \"loss\": %.9f}\n", step, `+
			`(`+function+`) * (1 - 0.5 / step) + 2 / step }`)
		for seed := range 5 {
			l.write("a.yaml", fmt.Sprintf(`{command: [awk, -v, "a={a}", -v, "b={b}", -v, "c={c}", -f, f.awk], search: {minimize: loss,
 over: {a: {from: 0, to: 1}, b: {from: 0, to: 1}, c: {from: 0, to: 1}}, trials: 40, prune: true, seed: %d}}`, seed))
			l.sweep("run", "a.yaml")
			off := 0.0
			for i, row := range l.rows("report", "importance") {
				share, given := row["importance"].(float64)
				if !given {
					share = math.NaN()
				}
				off = max(off, math.Abs(share-truth[i]))
			}
			switch {
			case math.IsNaN(off):
				withheld++
			case off <= 0.15:
				right++
			default:
				wrong++
			}
		}
	}
	t.Logf("%d are right, %d wrong, and %d withheld", right, wrong, withheld)
	if 9*wrong > right || right < withheld {
		t.Error("too few are right")
	}
}
