package importer

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/testkit"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

func readAll(t *testing.T, o Options) (runs []run.Incoming, err error) {
	_, err = Read(t.Context(), o, func(in run.Incoming) error {
		runs = append(runs, in)
		return nil
	})
	return runs, err
}

func TestEachFormOfATableGivesTheSameRuns(t *testing.T) {
	for name, text := range map[string]string{
		"a.csv":   "Model Size,opt,loss,state\n10,adam,0.5,finished\n20,sgd,0.25,failed\n30,sgd,,waiting\n",
		"b.csv":   "Model Size;opt;loss;state\r\n10;adam;0,5;finished\r\n\r\n20;sgd;0,25;failed\r\n",
		"a.jsonl": `{"Model Size":10,"opt":"adam","loss":0.5}` + "\n" + `{"Model Size":20,"opt":"sgd","loss":0.25,"state":"failed"}`,
	} {
		o := Options{
			Path:    testkit.File(t, name, text),
			Metrics: []string{"loss"},
			Rename:  []string{"model size=N"},
			Derive:  []string{"C=6*N"},
		}
		runs, err := readAll(t, o)
		var got []any
		for _, in := range runs {
			got = append(got, in.State, in.Params, in.Metrics)
		}
		const want = `["done",{"C":60,"N":10,"opt":"adam"},{"loss":0.5},"failed",{"C":120,"N":20,"opt":"sgd"},{"loss":0.25}]`
		if err != nil || value.JSON(got) != want {
			t.Errorf("%s gives %s, %v", name, value.JSON(got), err)
		}
	}
}

func TestEachSheetWithResultsIsASweep(t *testing.T) {
	book := excelize.NewFile()
	for sheet, rows := range map[string][][]any{
		"Sheet1":   {{"loss", "in nats"}, {"lr", "the step size"}},
		"small":    {{"Runs of May"}, {}, {"lr", "bias", "loss"}, {0.1, true, 0.5}},
		"large 2B": {{"loss", "lr"}, {0.25, 0.2}},
	} {
		_, _ = book.NewSheet(sheet)
		for i, row := range rows {
			_ = book.SetSheetRow(sheet, "A"+strconv.Itoa(i+1), &row)
		}
	}
	path := filepath.Join(t.TempDir(), "book.xlsx")
	if err := book.SaveAs(path); err != nil {
		t.Fatal(err)
	}
	runs, err := readAll(t, Options{Path: path, Metrics: []string{"loss"}})
	got := map[string]any{}
	for _, in := range runs {
		got[in.Sweep] = []any{in.Params, in.Metrics}
	}
	const want = `{"book/large 2B":[{"lr":0.2},{"loss":0.25}],"book/small":[{"bias":true,"lr":0.1},{"loss":0.5}]}`
	if err != nil || value.JSON(got) != want {
		t.Errorf("got %s, %v", value.JSON(got), err)
	}
}

func TestMistakesNameTheirCause(t *testing.T) {
	path := testkit.File(t, "a.csv", "lr,loss\n0,0.5\n")
	for want, o := range map[string]Options{
		`did you mean "lr"`: {Rename: []string{"lrr=x"}},
		"must be OLD=NEW":   {Rename: []string{"lr"}},
		"has no value":      {Derive: []string{"x=1/lr"}},
		"which no run has":  {Derive: []string{"x=2*wd"}},
	} {
		o.Path = path
		o.Metrics = []string{"loss"}
		if _, err := readAll(t, o); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
