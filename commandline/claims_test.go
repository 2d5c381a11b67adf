package commandline

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/testkit"
)

// sweepFunction runs the function f of some Python source, with the rest of a spec.
func (l *lab) sweepFunction(source, rest string) {
	l.write("m.py", "import math, random\n"+source)
	l.write("s.yaml", "{function: m.py:f, python: "+testkit.Program(l.T, "python3")+", "+rest+"}")
	_ = l.start("run", "s.yaml").Wait() // some runs are meant to fail
}

// expect holds a row to some of its values. A text need only occur in its column.
func (l *lab) expect(row, want map[string]any) {
	l.Helper()
	for column, v := range want {
		if text, isText := v.(string); isText && !strings.Contains(fmt.Sprint(row[column]), text) || !isText && row[column] != v {
			l.Errorf("%s is not %v in %v", column, v, row)
		}
	}
}

func TestAMethodThatMissesItsTargetDoesNotWin(t *testing.T) {
	l := newLab(t)
	l.sweepFunction(`def f(opt, seed):
    hit = 3 if opt == "steady" else 1 if seed <= 2 else 99
    for s in range(1, 6): yield {"step": s, "loss": 0 if s >= hit else 1}`, "grid: {opt: [steady, flaky]}, replicates: 4")
	const metric = "--metric=first_step(loss < 0.1)"
	l.expect(l.rows("report", "best", metric)[0], map[string]any{"opt": "steady", "mean": 3.0})
	l.expect(l.rows("report", "versus", "--over=opt", metric)[0], map[string]any{"better": nil, "notes": "2 runs never came to"})
}

func TestACurveThatDivergesDoesNotEndBeforeThat(t *testing.T) {
	l := newLab(t)
	l.sweepFunction(`def f(lr):
    for s in range(1, 6): yield {"step": s, "loss": math.inf if lr == 10 and s > 3 else 1 / (lr * s)}`, "grid: {lr: [1, 10]}")
	l.expect(l.rows("report", "best", "--metric=last(loss)")[0], map[string]any{"lr": 1.0})
	stable := l.rows("runs", "--where=max(loss) < 2")
	blownUp := l.rows("runs", "--where=first_step(loss > 5) = 4 and at_min(step, loss) = 3")
	if len(stable) != 1 || stable[0]["lr"] != 1.0 || len(blownUp) != 1 {
		t.Errorf("stable are %v, and blown up %v", stable, blownUp)
	}
	l.start("runs", "--where=step > 1").exits(2, `no "step"`)
}

func TestSettingsAreComparedOnTheSeedsThatBothHave(t *testing.T) {
	l := newLab(t)
	l.sweepFunction(`def f(lr, seed):
    assert lr == 1 or seed <= 2
    return {"loss": seed + lr / 10, "memory": 1}`, "grid: {lr: [1, 2]}, replicates: 4")
	l.expect(l.rows("report", "best", "--metric=loss")[0], map[string]any{"lr": 1.0})
	if front := l.rows("report", "pareto", "--minimize=loss,memory"); len(front) != 1 || front[0]["lr"] != 1.0 {
		t.Errorf("the front is %v", front)
	}
}

func TestOneFailedSeedDoesNotHideAClearWinner(t *testing.T) {
	l := newLab(t)
	l.sweepFunction(`def f(opt, lr, seed):
    assert (opt, lr, seed) != ("sgd", 2, 2)
    return {"loss": 1 + (lr - 2) ** 2 - (opt == "adam") / 10 + random.Random(f"{opt}{lr}{seed}").gauss(0, 0.001)}`,
		"grid: {opt: [sgd, adam], lr: [1, 2, 3]}, replicates: 5")
	l.expect(l.rows("report", "versus", "--over=opt", "--best-over=lr")[0], map[string]any{"better": "adam"})
}

func TestNoImportanceIsGivenAcrossDivergence(t *testing.T) {
	l := newLab(t)
	l.sweepFunction(`def f(lr, wd): return {"loss": math.nan if lr > 0.01 else 1 + wd}`,
		"search: {over: {lr: {from: 1e-4, to: 1, scale: log}, wd: {from: 0, to: 0.01}}, trials: 60}")
	l.expect(l.rows("report", "importance")[0], map[string]any{"importance": nil, "notes": "diverged"})
}

func TestASearchLeavesALimitThatItOnlyReaches(t *testing.T) {
	l := newLab(t)
	l.sweepFunction(`def f(width, lr): return {"acc": 0.9 - 1 / width - 0.02 * (math.log10(lr) + 2) ** 2, "latency": width / 10}`,
		`search: {over: {width: {from: 4, to: 200, step: 1}, lr: {from: 1e-4, to: 1, scale: log}},
  trials: 40, maximize: acc, require: [latency < 5]}`)
	l.expect(l.rows("report", "best")[0], map[string]any{"width": 49.0})
	l.gives("1", `SELECT count(*) < 10 FROM results WHERE params ->> 'width' = 50`)
}

func TestAWidenedRangeIsNotTakenForSearched(t *testing.T) {
	l := newLab(t)
	const source = `def f(lr): return {"loss": (math.log10(lr) + 1) ** 2}`
	l.sweepFunction(source, "search: {over: {lr: {from: 1e-5, to: 1e-2, scale: log}}, trials: 15}")
	l.sweepFunction(source, "search: {over: {lr: {from: 1e-5, to: 10, scale: log}}, trials: 15}")
	l.expect(l.rows("report", "best")[0], map[string]any{"notes": "raise trials"})
}

func TestAnAccuracyThatLevelsOffIsPredictedSo(t *testing.T) {
	l := newLab(t)
	accuracy := func(size float64) float64 { return 0.25 + 0.7/(1+1e8/size) }
	table := "N,acc\n"
	for i := range 13 {
		size := 1e6 * math.Pow(3e3, float64(i)/12)
		table += fmt.Sprintf("%.0f,%.3f\n", size, accuracy(size))
	}
	l.write("t.csv", table)
	l.sweep("import", "t.csv", "--metrics=acc")
	rows := l.rows("report", "law", "--x=N", "--at=N=1e11")
	if got := rows[len(rows)-1]["estimate"].(float64); math.Abs(got-accuracy(1e11)) > 0.02 {
		t.Errorf("it predicts %v", rows[len(rows)-1])
	}
}

func TestAnExponentialDecayIsSmooth(t *testing.T) {
	l := newLab(t)
	l.sweep("run", "solver=exact", "r=0.5", "nu=0.5", "n=1e4", "anneal='0.999^t','0.98^t','exp(-t/100)'")
	l.has(3, "results WHERE state = 'done'")
}

func TestNothingIsConcludedFromSettingsWithoutAResult(t *testing.T) {
	l := newLab(t)
	l.sweepFunction(`def f(opt, lr, n, seed):
    assert (opt, lr) != ("adam", 1) or n < 100
    return {"loss": lr * (2 if opt == "sgd" else 1) / n * (1 + seed / 100)}`,
		"grid: {opt: [sgd, adam], lr: [1, 4, 5], n: [10, 100, 1000]}, replicates: 4")
	versus := []string{"report", "versus", "--over=opt", "--best-over=lr"}
	rates := []string{"report", "rates", "--x=n", "--theory=-1", "--best-over=lr"}
	l.expect(l.rows(versus...)[0], map[string]any{"better": "adam"})
	l.expect(l.rows(versus...)[1], map[string]any{"better": nil, "notes": "the smaller values of lr have no result"})
	l.expect(l.rows(rates...)[0], map[string]any{"verdict": "agrees"})
	l.expect(l.rows(rates...)[1], map[string]any{"verdict": "inconclusive", "notes": "may be better"})

	l.write("s.yaml", strings.Replace(l.read("s.yaml"), "[1, 4, 5]", "[0.5, 1, 4, 5]", 1))
	l.sweep("plan", "s.yaml")
	l.expect(l.rows(versus...)[0], map[string]any{"better": nil, "difference": nil})
	l.expect(l.rows(rates...)[0], map[string]any{"slope": nil, "notes": "yet to run at n = 10, 100, 1000"})
}

func TestEveryRankGoesBySharedSeeds(t *testing.T) {
	l := newLab(t)
	l.sweepFunction(`def f(lr, seed):
    assert lr < 3 or seed <= 2
    return {"loss": seed + lr / 10}`, "grid: {lr: [1, 2, 3]}, replicates: 4")
	l.expect(l.rows("report", "best", "--top=3")[1], map[string]any{"lr": 2.0})
}

func TestMeansNameNoSettingForTheNumbersOfTwo(t *testing.T) {
	l := newLab(t)
	l.sweepFunction(`def f(size, seed): return {"loss": (size + seed) % 2 + size / 100}`,
		"grid: {}, search: {over: {size: [1, 2]}, trials: 2, minimize: loss}, replicates: 4")
	l.expect(l.rows("report", "means")[0], map[string]any{"size": nil, "notes": "they prefer different ones"})
}

func TestSeedsThatLogAtDifferentStepsAreAveraged(t *testing.T) {
	l := newLab(t)
	l.sweepFunction(`def f(seed):
    for s in range(seed, 9, 2): yield {"step": s, "loss": 10 * seed + s}`, "grid: {}, replicates: 2")
	for _, row := range l.rows("report", "curves")[1:7] {
		l.expect(row, map[string]any{"runs": 2.0, "mean": 15 + row["step"].(float64)})
	}
}

func TestImportedModelsGetTheirOwnFits(t *testing.T) {
	l := newLab(t)
	table := "name,model,width,n,loss\n"
	for n := 2.0; n < 200; n *= 2 {
		table += fmt.Sprintf("a%v,a,1,%[1]v,%v\nb%[1]v,b,2,%[1]v,%[3]v\n", n, 1/n, 1/(n*n))
	}
	l.write("t.csv", table)
	l.sweep("import", "t.csv", "--metrics=loss")
	rows := l.rows("report", "rates", "--x=n")
	if len(rows) != 2 || math.Abs(rows[1]["slope"].(float64)+2) > 1e-9 {
		t.Errorf("the rates are %v", rows)
	}
	l.expect(l.rows("report", "frontier", "--budget=n", "--over=n")[0], map[string]any{"model": "a"})
	l.expect(l.rows("report", "law", "--x=n")[0], map[string]any{"model": "a"})
	l.expect(l.rows("report", "rates", "--x=n", "--by=none")[0], map[string]any{"model": nil, "notes": "are averaged"})
}

func TestASearchThatHasTriedAllThatItMayIsOver(t *testing.T) {
	l := newLab(t)
	l.sweepFunction(`def f(o, lr, seed): return {"loss": lr + (o == "b") + random.Random(f"{o}{seed}").random() / 100}`,
		"grid: {o: [a, b]}, search: {over: {lr: [1, 2, 3]}, trials: 10, minimize: loss}, where: lr < 3, replicates: 4")
	l.expect(l.rows("report", "versus", "--over=o")[0], map[string]any{"better": "a"})
}

func TestRepeatsAndWhatFollowsATunedValueSplitNoImport(t *testing.T) {
	l := newLab(t)
	table := "fold,n,lr,warmup,loss\n"
	for i := range 24 {
		n, lr := float64(1+i/6), float64(1+i%3)
		table += fmt.Sprintln(i%2, ",", n, ",", lr, ",", 6/lr, ",", lr/n)
	}
	l.write("t.csv", table)
	l.sweep("import", "t.csv", "--metrics=loss")
	if rows := l.rows("report", "rates", "--x=n", "--best-over=lr"); len(rows) != 1 {
		t.Errorf("the rates are %v", rows)
	}
}
