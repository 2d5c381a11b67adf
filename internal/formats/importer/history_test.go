package importer

import (
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/testkit"
)

func TestARowWithNoStepMakesNoFalseRuns(t *testing.T) {
	one, two, five := []int{1}, []int{1, 2}, []int{1, 2, 3, 4, 5}
	table := "lr,epoch,loss,test\n" + logged("RUN,STEP,RUNSTEP,", two, five, false)
	mixed := "lr,epoch,loss,test\n" + logged("RUN,STEP,RUNSTEP,", two, five, true)
	steps := logged(`{"step": STEP, "loss": STEP}`, one, five, false)
	const twoRuns = `{"lr":1}{"loss":15}5 {"lr":2}{"loss":25}5`
	for _, c := range []struct{ name, text, want string }{
		{"a.csv", table + "Total,,180,\n", twoRuns},
		{"a.csv", table + ",Mean,18,\n", twoRuns},
		{"a.csv", table + "2,,,7\n", `{"lr":1}{"loss":15}5 {"lr":2}{"loss":25,"test":7}5`},
		{"a.csv", mixed + "1,final,,6\n2,final,,7\n", `{"lr":1}{"loss":15,"test":6}5 {"lr":2}{"loss":25,"test":7}5`},
		{"a.csv", table + "3,,,7\n", `a.csv:12: the row has no number in "epoch"`},
		{"a.csv", strings.Replace(table, "2,3,", "2,,", 1), `a.csv:9: the row has no number in "epoch"`},
		{"a.jsonl", steps + `{"test": 7}`, `{}{"loss":5,"test":7}5`},
		{"a.jsonl", `{"lr": 1}` + "\n" + steps + `{"lr": 1, "test": 7}` + "\n" + `{"lr": 2, "pool": "mean"}` + "\n" + steps,
			`{"lr":1}{"loss":5,"test":7}5 {"lr":2,"pool":"mean"}{"loss":5}5`},
		{"a.jsonl", `{"test": 9}` + "\n" + steps + `{"test": 7}`, `a.jsonl:1: the row has no number in "step"`},
		{"a.csv", "lr,epoch,loss,test\n1,10,3,1\n2,,4,1\n", `{"epoch":10,"lr":1}{"loss":3,"test":1}0 {"lr":2}{"loss":4,"test":1}0`},
	} {
		metrics := []string{"loss", "test"}
		if c.want == twoRuns {
			metrics = metrics[:1]
		}
		got := summary(t, testkit.File(t, c.name, c.text), metrics...)
		if got != c.want && !strings.Contains(got, c.want+", but") {
			t.Errorf("%q gives %s", c.text, got)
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
	if a := runs[0]; a.Key != "a" || a.State != run.Done || a.Seconds != 60 || len(a.Params) != 1 || a.Params["clip"] != "nan" {
		t.Errorf("the first is %+v", a)
	}
	if runs[1].State != run.Failed {
		t.Errorf("the second is %s", runs[1].State)
	}
}
