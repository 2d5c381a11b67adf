package export_test

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/sweep/sweep/internal/formats/export"
	"github.com/sweep/sweep/internal/testkit/studies"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

func init() { solver.Register(studies.Echo{}) }

func write(t *testing.T, name string) string {
	db, _ := studies.Stored(t, studies.Run(t, `{solver: echo, grid: {out_loss: [0.5, 2], state: "=x", widths: [[1, 2]]}}`))
	path := filepath.Join(t.TempDir(), name)
	if rows, err := export.Write(t.Context(), db, "study", path); err != nil || rows != 2 {
		t.Fatal(rows, err)
	}
	return path
}

func TestCSVKeepsTextAsTextAndTakenNamesApart(t *testing.T) {
	text, _ := os.ReadFile(write(t, "a.csv"))
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"state": "done", "param_state": "'=x", "widths": "[1,2]", "loss": "0.5"} {
		if at := slices.Index(records[0], name); at < 0 || records[1][at] != want {
			t.Errorf("%s is not %s in\n%s", name, want, text)
		}
	}
}

func TestJSONLinesKeepTextExactly(t *testing.T) {
	text, _ := os.ReadFile(write(t, "a.jsonl"))
	first, _, _ := strings.Cut(string(text), "\n")
	if row, err := value.ParseObject(first); err != nil || row["param_state"] != "=x" || row["loss"] != 0.5 {
		t.Error(first, err)
	}
}

func TestParquetGivesAColumnOneType(t *testing.T) {
	type row struct {
		Loss *float64 `parquet:"loss"`
	}
	rows, err := parquet.ReadFile[row](write(t, "a.parquet"))
	if err != nil || *rows[0].Loss != 0.5 || *rows[1].Loss != 2 {
		t.Error(rows, err)
	}
}

func TestAnUnknownExtensionIsRefused(t *testing.T) {
	if _, err := export.Write(t.Context(), nil, "", "a.xls"); !usage.Is(err) {
		t.Error(err)
	}
}

func TestAColumnThatOnlyALateRowShowsIsWritten(t *testing.T) {
	db, _ := studies.Stored(t, studies.Run(t, `{solver: echo, grid: {out_loss: [2, 0.5], k: {from: 1, to: 2100, step: 1}}}`))
	path := filepath.Join(t.TempDir(), "a.parquet")
	if rows, err := export.Write(t.Context(), db, "study", path); err != nil || rows != 4200 {
		t.Fatal(rows, err)
	}
	type row struct {
		Loss *float64 `parquet:"loss"`
	}
	rows, err := parquet.ReadFile[row](path)
	if err != nil || len(rows) != 4200 || *rows[0].Loss != 2 || *rows[4199].Loss != 0.5 {
		t.Error(len(rows), err)
	}
}
