package importer

import (
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/testkit"
	"github.com/sweep/sweep/internal/value"
)

func TestARowWithNoStepMakesNoFalseRuns(t *testing.T) {
	one, two, five := []int{1}, []int{1, 2}, []int{1, 2, 3, 4, 5}
	table := "lr,epoch,loss,test\n" + logged("RUN,STEP,RUNSTEP,", two, five, false)
	mixed := "lr,epoch,loss,test\n" + logged("RUN,STEP,RUNSTEP,", two, five, true)
	steps := logged(`{"step": STEP, "loss": STEP}`, one, five, false)
	lines := func(texts ...string) string { return strings.Join(texts, "\n") + "\n" }
	stepsWith := func(cells string) string { return strings.ReplaceAll(steps, "{", "{"+cells+", ") }
	const twoRuns = `{"lr":1}{"loss":15}5 {"lr":2}{"loss":25}5`
	const tested = `{"lr":1}{"loss":5,"test":7}6`
	for _, c := range []struct{ name, text, want string }{
		{"a.csv", table + "Total,,180,\n", twoRuns},
		{"a.csv", table + ",Mean,18,\n,std,5,\n", twoRuns},
		{"a.csv", table + "1,,,7\n", `{"lr":1}{"loss":15,"test":7}6 {"lr":2}{"loss":25}5`},
		{"a.csv", mixed + "1,final,,6\n2,final,,7\n", `{"lr":1}{"loss":15,"test":6}6 {"lr":2}{"loss":25,"test":7}6`},
		{"a.csv", strings.Replace(table, "\n", "\n3,,,7\n", 1), `{"lr":3}{"test":7}0 ` + twoRuns},
		{"a.csv", strings.Replace(table, "2,3,", "2,,", 1), `a.csv:9: the row has no number in "epoch"`},
		{"a.jsonl", steps + `{"test": 7}`, `{}{"loss":5,"test":7}6`},
		{"a.jsonl", lines(`{"lr": 1}`, steps, `{"lr": 1, "test": 7}`, `{"lr": 2, "pool": "mean"}`, steps),
			tested + ` {"lr":2,"pool":"mean"}{"loss":5}5`},
		{"a.jsonl", lines(`{"lr": 1}`, `{"size": 3}`, steps, `{"lr": 9}`, `{"lr": 2}`, `{"size": 3}`, steps),
			`{"lr":1,"size":3}{"loss":5}5 {"lr":2,"size":3}{"loss":5}5`},
		{"a.jsonl", lines(`{"run": "a", "lr": 1}`, `{"run": "b", "lr": 2}`, stepsWith(`"run": "a"`), stepsWith(`"run": "b"`)),
			`{"lr":1,"run":"a"}{"loss":5}5 {"lr":2,"run":"b"}{"loss":5}5`},
		{"a.jsonl", lines(`{"lr": 1, "time": 1e9}`, steps, `{"test": 7, "time": 2e9}`), tested},
		{"a.jsonl", lines(`{"lr": 1, "status": "running"}`, steps, `{"test": 7}`, `{"status": "done"}`), tested},
		{"a.jsonl", lines(`{"event": "config", "lr": 1}`, stepsWith(`"event": "train"`), `{"event": "test", "test": 7}`),
			`{"event":"train","lr":1}{"loss":5,"test":7}6`},
		{"a.jsonl", lines(`{"loss": "mse", "duration": "9ep"}`, steps, `{"loss": "l1"}`, steps),
			`{"duration":"9ep","loss":"mse"}{"loss":5}5 {"loss":"l1"}{"loss":5}5`},
		{"a.jsonl", lines(`{"lr": 1, "step": 5}`, steps), `{"lr":1,"step":5}{"loss":5}5`},
		{"a.jsonl", lines(`{"lr": 1, "error": "no memory"}`, steps), `{"lr":1}{}0 {}{"loss":5}5`},

		// These have a row for each run.
		{"a.csv", "lr,epoch,loss\n1,10,3\n2,,4\n", `{"epoch":10,"lr":1}{"loss":3}0 {"lr":2}{"loss":4}0`},
		{"a.csv", "epoch,lr,loss\n12,1,3\n19,2,3\n33,3,3\n,4,\n",
			`{"epoch":12,"lr":1}{"loss":3}0 {"epoch":19,"lr":2}{"loss":3}0 {"epoch":33,"lr":3}{"loss":3}0 {"lr":4}{}0`},
	} {
		metrics := []string{"loss"}
		if strings.Contains(c.want, "test") {
			metrics = append(metrics, "test")
		}
		got := summary(t, testkit.File(t, c.name, c.text), metrics...)
		if got != c.want && !strings.Contains(got, c.want+", but") {
			t.Errorf("%q gives %s", c.text, got)
		}
	}
}

func TestAResultWithNoStepStandsAtTheLastOne(t *testing.T) {
	text := logged(`{"step": RUNSTEP0, "loss": 1}`, []int{1}, []int{1, 2, 3, 4, 5}, false) + `{"epoch": 0, "test": 7}`
	runs, err := readAll(t, Options{Path: testkit.File(t, "a.jsonl", text), Metrics: []string{"test"}})
	if err != nil || len(runs) != 1 || len(runs[0].Curve) != 1 || runs[0].Curve[0].Step != 150 {
		t.Fatal(runs, err)
	}
}

func TestAFailureAtTheEndOfALogFailsItsRun(t *testing.T) {
	one, five := []int{1}, []int{1, 2, 3, 4, 5}
	for name, text := range map[string]string{
		"a.jsonl": logged(`{"step": STEP, "loss": 1}`, one, five, false) + `{"error": "no memory"}`,
		"a.csv":   "step,loss,status\n" + logged("STEP,STEP,running", one, five, false) + "6,6,failed\n",
	} {
		runs, err := readAll(t, Options{Path: testkit.File(t, name, text)})
		if err != nil || len(runs) != 1 || runs[0].State != run.Failed {
			t.Error(name, runs, err)
		}
	}
}

func TestTheColumnsOfALongTableMeanWhatTheyDoInAnyOther(t *testing.T) {
	one, five := []int{1}, []int{1, 2, 3, 4, 5}
	text := "run_id,status,seconds,clip,epoch,loss\n" +
		logged("a,done,60,nan,STEP,STEP", one, five, false) + logged("b,failed,2,1,STEP,STEP", one, five, false)
	runs, err := readAll(t, Options{Path: testkit.File(t, "a.csv", text), Metrics: []string{"loss"}})
	if err != nil || len(runs) != 2 {
		t.Fatal(runs, err)
	}
	if a := runs[0]; a.State != run.Done || a.Seconds != 60 || value.JSON(a.Params) != `{"clip":"nan","run_id":"a"}` {
		t.Errorf("the first is %+v", a)
	}
	if runs[1].State != run.Failed {
		t.Errorf("the second is %s", runs[1].State)
	}
}
