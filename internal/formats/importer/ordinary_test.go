package importer

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/sweep/sweep/internal/testkit"
	"github.com/sweep/sweep/internal/value"
)

// summary gives each run's parameters, metrics and number of points, or else the error.
func summary(t *testing.T, path string, metrics ...string) string {
	runs, err := readAll(t, Options{Path: path, Metrics: metrics})
	if err != nil {
		return err.Error()
	}
	var all []string
	for _, in := range runs {
		all = append(all, value.JSON(in.Params)+value.JSON(in.Metrics)+strconv.Itoa(len(in.Curve)))
	}
	return strings.Join(all, " ")
}

func TestFilesAsToolsSaveThem(t *testing.T) {
	const ours = "sweep,run_id,solver,state,error,duration,param_state,py,loss,theoretical_rate,theoretical_slope\n"
	for _, c := range []struct{ name, text, want string }{
		{"a.csv", ",loss\nresnet,1\nvgg,2\n", `{"index":"resnet"}{"loss":1}0 {"index":"vgg"}{"loss":2}0`},
		{"a.csv", "iteration,lr,loss\n1,3,5\n2,4,6\n", "leave out --metrics for the first"},
		{"a.csv", "pool,loss\nmax,0.912\ncls,0.915\nmean,0.917\n", `{"pool":"max"}`},
		{"a.json", `{"lr": [0.1, 0.2], "loss": [3, 2]}`, `{"lr":[0.1,0.2]}`},
		{"a.csv", "epoch,loss,val_loss\n0,5,6\n1,4,5\n0,3,4\n1,2,3\n", `{}{"loss":2}4`},
		{"a.csv", "pool,loss\nmax,0.912\ncls,0.915\nmean,0.914\n", "move it to the top if it is a run"},
		{"a.csv", "pool,loss\na,1\nb,2\nc,6\nmean,3\n", `{"pool":"a"}{"loss":1}0 {"pool":"b"}{"loss":2}0 {"pool":"c"}{"loss":6}0`},
		{"a.csv", "commit,loss\n12e456,1\n", `{"commit":"12e456"}{"loss":1}0`},
		{"a.csv", ours + "s,1,python,done,,2,NA,3.10,1,,\n", `{"duration":2,"py":"3.10","state":"NA"}{"loss":1}0`},
		{"a.json", `{"accuracy": [0.1, 0.2], "loss": [3, 2]}`, `{}{"loss":2}2`},
		{"run-.-tag-loss.json", `[[1e9, 1, 3], [1e9, 2, 2]]`, `{}{"loss":2}2`},
	} {
		got := summary(t, testkit.File(t, c.name, c.text), "loss")
		if !strings.HasPrefix(got, c.want) && !strings.Contains(got, "; "+c.want) {
			t.Errorf("%q gives %s", c.text, got)
		}
	}
}

// logged writes a line for each of some runs and steps. The run is its first number, and the step its second.
func logged(format string, runs, steps []int, bySteps bool) string {
	lines := map[[2]int]string{}
	for i, r := range runs {
		for k, step := range steps {
			place := [2]int{i, k}
			if bySteps {
				place = [2]int{k, i}
			}
			lines[place] = strings.NewReplacer("RUN", strconv.Itoa(r), "STEP", strconv.Itoa(step)).Replace(format) + "\n"
		}
	}
	text := ""
	for _, place := range slices.SortedFunc(maps.Keys(lines), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) }) {
		text += lines[place]
	}
	return text
}

func TestRowsOfStepsBecomeCurves(t *testing.T) {
	one, two, five := []int{1}, []int{1, 2}, []int{1, 2, 3, 4, 5}
	const twoRuns = `{"lr":1}{"loss":15}5 {"lr":2}{"loss":25}5`
	const twoDates = `{"cutoff":"2021-01-01"}{"loss":15}5 {"cutoff":"2022-01-01"}{"loss":25}5`
	for _, c := range []struct{ name, text, want string }{
		{"a.csv", "lr,epoch,loss\n" + logged("RUN,STEP,RUNSTEP", two, five, false), twoRuns},
		{"a.csv", "lr,epoch,loss\n" + logged("RUN,STEP,RUNSTEP", two, five, true), twoRuns},
		{"a.csv", "lr,epoch,acc,loss\n" + logged("RUN,STEP,0.STEP,RUNSTEP", two, five, false), twoRuns},
		{"a.csv", "at,lr,Step,loss\n" + logged("2026-01-0STEP 10:00,RUN,STEP00,RUNSTEP", two, five, true), twoRuns},
		{"a.jsonl", logged(`{"loss": RUNSTEP, "step": STEP, "lr": RUN}`, two, five, false), twoRuns},
		{"a.jsonl", logged(`{"step": STEP, "loss": STEP}`+"\n"+`{"step": STEP, "acc": 0.STEP}`, one, five, false), `{}{"loss":5}5`},
		{"a.csv", "epoch,loss\n" + logged("STEP,RUNSTEP", two, five, false), `{}{"loss":15}5 {}{"loss":25}5`},
		{"a.csv", "epoch,loss\n" + logged("STEP,STEP", one, []int{1, 2, 3, 4, 5, 4, 5, 6}, false), `{}{"loss":6}8`},
		{"a.csv", "epoch,lr,loss\n" + logged("STEP,1,STEP", one, five, false) + logged("STEP,2,STEP", one, []int{6, 7, 8}, false),
			`{}{"loss":8}8`},
		{"a.csv", ",loss,accuracy,val_loss,val_accuracy\n0,3,0.1,4,0.1\n1,2,0.2,3,0.2\n", `{}{"loss":2}2`},
		{"a.csv", "epoch,step,loss,test\n0,0,3,\n1,9,2,\n0,0,,7\n", `{}{"loss":2}2`},
		{"a.csv", "epoch,step,loss,test\n0,0,3,\n1,9,2,\n1,9,,6\n1,9,,7\n", `{}{"loss":2}2`},
		{"a.csv", "loss,training_iteration,date\n" + logged("STEP,STEP,2026-01-01_10-00-0STEP", one, five, false), `{}{"loss":5}5`},
		{"a.csv", "epoch,step,loss\n" + logged("RUN,STEP,RUNSTEP", two, five, false), `{}{"loss":25}10`},
		{"a.csv", "cutoff,epoch,loss\n" + logged("202RUN-01-01,STEP,RUNSTEP", two, five, false), twoDates},
		{"a.csv", "cutoff,at,epoch,loss\n" + logged("202RUN-01-01,10:0STEP:0RUN,STEP,RUNSTEP", two, five, true), twoDates},
		{"a.csv", "cutoff,step,loss\n" + logged("2021-01-01,STEP,1STEP", one, five, false) +
			logged("2022-01-01,STEP.5,2STEP", one, five, false), twoDates},
		{"a.csv", "Start time,lr,epoch,loss\n" + logged("202RUN-01-01,RUN,STEP,RUNSTEP", two, five, false), twoRuns},
		{"a.csv", "day,epoch,loss\n" + logged("2026-01-01,STEP,STEP", one, five, false) + "2026-01-02,6,6\n", `{}{"loss":6}6`},

		// These have a row for each run.
		{"a.csv", "loss,val_loss,lr\n1,3,4\n2,2,3\n", `{"lr":4,"val_loss":3}{"loss":1}0 `},
		{"a.csv", "lr,epoch,loss\n" + logged("0.STEP,STEP,1", one, []int{7, 12, 9, 10, 11, 12, 13, 4}, false),
			`{"epoch":7,"lr":0.7}{"loss":1}0 `},
		{"a.csv", "lr,epoch,loss\n" + logged("RUN,STEP,0", one, []int{10, 20, 50, 100, 200}, false), `{"epoch":10,"lr":1}{"loss":0}0 `},
		{"a.csv", "lr,epoch,loss\n" + logged("RUN,STEP,0", two, []int{10, 20, 30}, false), `{"epoch":10,"lr":1}{"loss":0}0 `},
		{"a.csv", "lr,step,epoch,loss\n" + logged("RUN,100,2,RUN", five, one, false), `{"epoch":2,"lr":1,"step":100}{"loss":1}0 `},
		{"a.csv", "epoch,model,loss\n" + logged("STEP,mSTEP,0", one, five, false), `{"epoch":1,"model":"m1"}{"loss":0}0 `},
		{"a.csv", "lr,loss,val_loss\n1,3,4\n2,2,3\n", `{"lr":1,"val_loss":4}{"loss":3}0 `},
	} {
		got := summary(t, testkit.File(t, c.name, c.text), "loss")
		if got != c.want && (!strings.HasSuffix(c.want, " ") || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%q gives %s", c.text, got)
		}
	}
	for _, odd := range []string{"", "n/a", "one"} {
		text := strings.Replace("lr,epoch,loss\n"+logged("RUN,STEP,RUNSTEP", two, five, false), "1,3,", odd+",3,", 1)
		if got := summary(t, testkit.File(t, "a.csv", text), "loss"); !strings.Contains(got, `a.csv:4: column "lr" changes`) {
			t.Errorf("a cell %q gives %s", odd, got)
		}
	}
	unnamed := "model,lr,epoch,loss\n" + logged("a,RUN,STEP,RUNSTEP", two, five, false)
	if got := summary(t, testkit.File(t, "a.csv", unnamed)); got != `{"lr":1,"model":"a"}{"loss":15}5 {"lr":2,"model":"a"}{"loss":25}5` {
		t.Errorf("without names for the metrics: %s", got)
	}
}

func TestAFolderOfTrainersLogs(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"a/version_0/metrics.csv":            "epoch,step,loss\n0,49,3\n1,99,2\n",
		"a/version_0/hparams.yaml":           "lr: 0.1\nnet: {widths: [8, 4]}\nseed: null\n",
		"b/checkpoint-9/trainer_state.json":  `{"log_history": [{"step": 9, "loss": 5}]}`,
		"b/checkpoint-18/trainer_state.json": `{"log_history": [{"step": 9, "loss": 5}, {"step": 18, "loss": 4}]}`,
	} {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o777)
		_ = os.WriteFile(path, []byte(text), 0o666)
	}
	if got := summary(t, dir, "loss"); got != `{"lr":0.1,"net.widths":[8,4]}{"loss":2}2 {"run":"b"}{"loss":4}2` {
		t.Error(got)
	}
}

func TestASheetKeepsWhatItsCellsShow(t *testing.T) {
	book := excelize.NewFile()
	for i, row := range [][]any{{"model", "py", "loss"}, {"a", "3.10", 1}, {nil, "3.9"}} {
		_ = book.SetSheetRow("Sheet1", "A"+strconv.Itoa(i+1), &row)
	}
	_ = book.MergeCell("Sheet1", "A2", "A3")
	_ = book.SetCellFormula("Sheet1", "C3", "C2*2")
	path := filepath.Join(t.TempDir(), "a.xlsx")
	_ = book.SaveAs(path)
	if got := summary(t, path, "loss"); got != `{"model":"a","py":"3.10"}{"loss":1}0 {"model":"a","py":"3.9"}{"loss":2}0` {
		t.Error(got)
	}
}

func TestABareDurationTakesItsUnitFromTheTimes(t *testing.T) {
	for _, c := range [][3]float64{{1500, 1.5, 1.5}, {0.5, 43200, 43200}, {0.001642, 0.001642, 0.001642}, {40, 60, 40}} {
		if got := inSeconds(c[0], c[1]); got != c[2] {
			t.Errorf("%v gives %v", c, got)
		}
	}
}

func TestASmallNumberInASheetIsNoDate(t *testing.T) {
	book := excelize.NewFile()
	_ = book.SetSheetRow("Sheet1", "A1", &[]any{"lr", "loss"})
	_ = book.SetSheetRow("Sheet1", "A2", &[]any{2.5e-5, 7.9e-5})
	const scientific = 11
	style, _ := book.NewStyle(&excelize.Style{NumFmt: scientific})
	_ = book.SetCellStyle("Sheet1", "A2", "B2", style)
	path := filepath.Join(t.TempDir(), "a.xlsx")
	_ = book.SaveAs(path)
	runs, err := readAll(t, Options{Path: path, Metrics: []string{"loss"}})
	if err != nil || runs[0].Params["lr"] != 2.5e-5 || runs[0].Metrics["loss"] != 7.9e-5 {
		t.Error(runs, err)
	}
}

func TestAnInfinityInASheetLeavesItsColumnNumbers(t *testing.T) {
	book := excelize.NewFile()
	for i, cells := range [][]any{{"clip", "loss"}, {"inf", 2}, {1, 3}} {
		_ = book.SetSheetRow("Sheet1", cellName(i, 0), &cells)
	}
	path := filepath.Join(t.TempDir(), "a.xlsx")
	_ = book.SaveAs(path)
	if got := summary(t, path, "loss"); got != `{"clip":9e999}{"loss":2}0 {"clip":1}{"loss":3}0` {
		t.Error(got)
	}
}
