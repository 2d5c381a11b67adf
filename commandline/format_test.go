package commandline

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/sweep/sweep/db/migrations"
	"github.com/sweep/sweep/internal/testkit"
)

func TestReleasedMigrationsAreUnchanged(t *testing.T) {
	for name, want := range map[string]string{
		"00001_schema.sql":   "be23b10e8f4fd37c93f15172288bcb1d53283bda338cedc491e032b8f517ee9a",
		"00002_tracking.sql": "bc23470ae6499d85be2c3ae38072b580844c3904ccd5ad6dfef2e2fc5a8ab538",
	} {
		text, _ := fs.ReadFile(migrations.Files, name)
		if sum := fmt.Sprintf("%x", sha256.Sum256(text)); sum != want {
			t.Errorf("%s has the hash %s; write a new migration in place of editing it", name, sum)
		}
	}
}

// format1.db has rows in every table. It must never be written again.
func TestFormat1OpensWhole(t *testing.T) {
	l := newLab(t)
	for _, name := range []string{"sweep.db", "copy.db"} {
		original, err := os.ReadFile("testdata/format1.db")
		l.must(err)
		l.write(name, string(original))
	}
	got := l.sweep(
		"query",
		"--format=csv",
		`SELECT sweep, run_id, solver, state, error, r, nu, n, b, T, L, gamma, d, noise, seed, excess_risk,
		theoretical_rate, theoretical_slope, seconds, finished_at, point, params, metrics FROM results ORDER BY 1, 2`,
	) +
		l.sweep(
			"query",
			"--format=csv",
			"SELECT run_id, step, metric, value FROM curves ORDER BY 1, 2, 3",
		)
	if want, _ := os.ReadFile("testdata/format1.csv"); got != string(want) {
		t.Errorf("the views give\n%s", got)
	}
	l.start("check").exits(0, "no checksum")
	l.has(1, "pragma_user_version WHERE user_version = 1")
	l.has(1, "jobs")
	failed := l.rows("show", l.rows("query", "SELECT run_id FROM results WHERE state = 'failed'")[0]["run_id"].(string))[0]
	if failed["log"] != "log\n" || len(failed["attempts"].([]any)) != 4 || failed["provenance"].(map[string]any)["host"] != "laptop" {
		t.Errorf("the failed run is %v", failed)
	}
	if rows := l.rows("report", "rates", "rates"); len(rows) != 2 || rows[0]["points"] != 3.0 {
		t.Errorf("the rates are %v", rows)
	}
	l.start("resume", "queued").exits(0, "took back 1 run")
	l.start("merge", "copy.db").exits(0, "0 new results")
	l.sound()
	if said := l.start("check").exits(0, "is sound").stderr.String(); strings.Contains(said, "no checksum") {
		t.Errorf("after the migration: %s", said)
	}
	if original, _ := os.ReadFile("testdata/format1.db"); l.read("copy.db") != string(original) {
		t.Error("merging changed its source")
	}
}

func TestSQLiteHasTheLibcThatItNames(t *testing.T) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Version}} {{.GoMod}}", "modernc.org/libc", "modernc.org/sqlite").Output()
	fields := strings.Fields(string(out))
	if err != nil || len(fields) != 4 {
		t.Skip(fields, err)
	}
	if needs, _ := os.ReadFile(fields[3]); !strings.Contains(string(needs), "modernc.org/libc "+fields[0]+"\n") {
		t.Errorf("libc is %s, but sqlite needs:\n%s", fields[0], needs)
	}
}

// DuckDB reads the text of each view itself. Its extension for SQLite is a download, so empty tables stand in for the file.
func TestViewsAreValidInDuckDB(t *testing.T) {
	duckdb := testkit.Program(t, "duckdb")
	l := newLab(t)
	l.sweep("plan", "r=0", "nu=1", "n=10")
	var rows []struct{ SQL string }
	var statements []string
	l.must(json.Unmarshal([]byte(l.sweep("query", "--format=json", `
		SELECT 'CREATE TABLE ' || m.name || ' (' || group_concat('"' || c.name || '" ' || coalesce(nullif(nullif(c.type, ''), 'ANY'),
			'TEXT')) || ')' AS sql
		FROM sqlite_schema m, pragma_table_xinfo(m.name) c WHERE m.type = 'table' GROUP BY m.name
		UNION ALL SELECT sql || '; SELECT count(*) AS ' || name || ' FROM ' || name 
		FROM (SELECT * FROM sqlite_schema WHERE type = 'view' ORDER BY name <> 'attempts', name DESC)`)), &rows))
	for _, row := range rows {
		statements = append(statements, row.SQL)
	}
	out, err := exec.Command(duckdb, "-csv", "-c", strings.Join(statements, ";\n")).CombinedOutput()
	if err != nil || string(out) != "attempts\n0\nrun_attempts\n0\nresults\n0\nparameters\n0\ncurves\n0\n" {
		t.Errorf("%v: %s", err, out)
	}
}

// format2.db has a grid, a search with pruned runs, a recorded run and an imported table.
func TestFormat2OpensWhole(t *testing.T) {
	l := newLab(t)
	original, err := os.ReadFile("testdata/format2.db")
	l.must(err)
	l.write("sweep.db", string(original))
	got := l.sweep(
		"query",
		"--format=csv",
		"SELECT sweep, run_id, state, excess_risk, point, params, metrics, tags, note FROM results ORDER BY 1, 2",
	) +
		l.sweep(
			"query",
			"--format=csv",
			"SELECT run_id, step, metric, value FROM curves ORDER BY 1, 2, 3",
		)
	if want, _ := os.ReadFile("testdata/format2.csv"); got != string(want) {
		t.Errorf("the views give\n%s", got)
	}
	l.start("check").exits(0, "is sound")
}
