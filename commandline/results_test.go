package commandline

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/report/fit"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/testkit"
	"github.com/sweep/sweep/internal/value"
)

// varied gives the lab runs in every final state.
func varied(t *testing.T) *lab {
	l := newLab(t)
	l.start("run", "--solver=fragile", "does=panic", "--name=broken").exits(1, "")
	l.sweep("run", "r=0,0.5", "nu=0.5", "n=100,300,1000,3000", "gamma=0.01,0.1,5", "d=16", "--replicates=4", "--name=a")
	return l
}

// sameRow allows for the digits that a program prints of a number.
func sameRow(a, b map[string]any) bool {
	return maps.EqualFunc(a, b, func(x, y any) bool {
		p, isNumber := x.(float64)
		q, isAlso := y.(float64)
		return x == y || isNumber && isAlso && math.Abs(p-q) <= 1e-10*math.Abs(p)
	})
}

func TestNamedQueriesRunInTheSQLiteShellToo(t *testing.T) {
	shell := testkit.Program(t, "sqlite3")
	l := varied(t)
	for _, name := range namedQueries.names() {
		text, _ := namedQueries.read(name)
		l.write("q.sql", text)
		var theirs []map[string]any
		l.must(json.Unmarshal([]byte(l.startProgram(shell, "-json", "sweep.db", ".read q.sql").exits(0, "").stdout.String()), &theirs))
		if ours := l.rows("query", "--named", name); len(ours) == 0 || !slices.EqualFunc(ours, theirs, sameRow) {
			t.Errorf("%s: we give %v, and the shell %v", name, ours, theirs)
		}
	}
}

func TestQueryFilesAsEditorsSaveThem(t *testing.T) {
	l := newLab(t)
	l.sweep("plan", "r=0", "nu=1", "n=7")
	for _, text := range []string{"-- sizes\nSELECT n FROM results;\n", "\ufeff-- sizes\r\nSELECT n FROM " +
		"results;\r\n", "-- sizes\rSELECT n FROM results;\r"} {
		l.write("q.sql", text)
		if got := l.sweep("query", "--file=q.sql", "--format=csv"); got != "n\n7\n" {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestSQLSlopesEqualTheReports(t *testing.T) {
	l := varied(t)
	want := map[string]float64{}
	for _, row := range l.rows("report", "rates") {
		if slope, fitted := row["slope"].(float64); fitted {
			want[fmt.Sprintf(`{"r":%v,"nu":0.5,"gamma":%v,"d":16}`, row["r"], row["gamma"])] = slope
		} else if !strings.Contains(row["notes"].(string), "diverged") {
			t.Errorf("no fit and no reason: %v", row)
		}
	}
	got := l.rows("query", "--named=slopes", "--param=sweep=a")
	for _, row := range got {
		if len(got) != 4 || math.Abs(row["slope"].(float64)-want[row["setting"].(string)]) > 1e-12 {
			t.Errorf("SQL gives %v, and the report %v", row, want)
		}
	}
	for view, columns := range store.ViewColumns {
		if header := l.sweep("query", "--format=csv", "SELECT * FROM "+view+" LIMIT 0"); len(want) != len(got) ||
			header != strings.Join(columns, ",")+"\n" {
			t.Errorf("%s has %s, or there are %d slopes", view, header, len(got))
		}
	}
}

func TestPyarrowReadsTheParquetFile(t *testing.T) {
	python := testkit.Variable(t, "SWEEP_TEST_PYTHON")
	l := varied(t)
	l.sweep("export", "--output=a.parquet")
	l.sweep("export", "--output=a.jsonl")
	l.startProgram(python, "-c", `
import json, pyarrow.parquet
table = pyarrow.parquet.read_table("a.parquet")
lines = [json.loads(line) for line in open("a.jsonl")]
assert table.to_pylist() == lines and len(lines) == 97 and table.column_names == list(lines[0])
types = [str(table.schema.field(name).type) for name in ("n", "r", "noise", "excess_risk", "design")]
assert types == ["int64", "double", "double", "double", "string"], types
`).exits(0, "")
}

func TestBestOverOnPureNoiseReportsNoGain(t *testing.T) {
	l := newLab(t)
	// Every setting has the true mean 1, and larger n has less noise, so the winner's luck alone would make a slope.
	l.sweep("run", "--solver=fragile", "does=noise", "spread=0.5", "n=1,4,16", "copy={from: 1, to: 40, step: 1}",
		"setting={from: 1, to: 10, step: 1}", "--replicates=10")
	column := func(name string, rows []map[string]any) (s fit.Sample) {
		for _, row := range rows {
			s.Values = append(s.Values, row[name].(float64))
		}
		return s
	}
	honest := column("slope", l.rows("report", "rates", "--best-over=setting"))
	lucky := column("mean", l.rows("report", "best", "--over=setting"))
	if math.Abs(honest.Mean()) > 4*honest.StandardError() || lucky.Mean() > 1-4*lucky.StandardError() {
		t.Errorf("the mean slope is %v ± %v, and the winners' own mean is %v", honest.Mean(), honest.StandardError(), lucky.Mean())
	}
}

func TestPrecisionAddsSeedsOnlyWhereNeeded(t *testing.T) {
	l := newLab(t)
	l.write("a.yaml", "precision: 0.05\nmax_replicates: 300\nsolver: fragile\ngrid: {does: noise, n: [1, 2, 4], spread: [0.01, 0.3]}")
	l.sweep("plan", "a.yaml")
	l.start("resume").exits(0, "adding")
	l.has(3*16, "results WHERE point ->> 'spread' = 0.01")
	if noisy := l.count("results WHERE point ->> 'spread' = 0.3"); noisy <= 3*16 || noisy >= 3*300 {
		t.Errorf("the noisy group has %d runs", noisy)
	}
	for _, row := range l.rows("report", "rates") {
		if row["slope_high"].(float64)-row["slope"].(float64) > 0.05 {
			t.Errorf("the interval is too wide: %v", row)
		}
	}
	l.start("run", "a.yaml").exits(0, "nothing to compute")
	l.start("run", "a.yaml", "spread=3", "n=4,5,6").exits(0, "")
	l.has(3*300, "results WHERE point ->> 'spread' = 3")
}

func TestARunWithAllTheMetricsThatItMayHaveIsExported(t *testing.T) {
	l := newLab(t)
	final := map[string]any{}
	curve := map[string]any{"step": 1}
	for i := range 1000 {
		final[fmt.Sprint("final", i)] = i
		curve[fmt.Sprint("curve", i)] = i
	}
	l.write("metrics.txt", value.JSON(curve)+"\n"+value.JSON(final)+"\n")
	l.sweep("run", "x=1", "--", "cat", "metrics.txt")
	for _, file := range []string{"all.csv", "all.jsonl", "all.parquet"} {
		l.sweep("export", "--output="+file)
	}
	row, err := value.ParseObject(l.read("all.jsonl"))
	if err != nil || row["final999"] != int64(999) || row["curve999"] != int64(999) {
		t.Errorf("got %d columns, %v", len(row), err)
	}
}
