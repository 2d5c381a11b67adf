package commandline

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"testing"

	"github.com/sweep/sweep/db/migrations"
)

func TestReleasedMigrationsAreUnchanged(t *testing.T) {
	text, _ := fs.ReadFile(migrations.Files, "00001_schema.sql")
	if sum := fmt.Sprintf("%x", sha256.Sum256(text)); sum != "be23b10e8f4fd37c93f15172288bcb1d53283bda338cedc491e032b8f517ee9a" {
		t.Errorf("the first migration has the hash %s; write a new one in place of editing it", sum)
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
	got := l.sweep("query", "--format=csv", `SELECT sweep, run_id, solver, state, error, r, nu, n, b, T, L, gamma, d, noise, seed, excess_risk,
		theoretical_rate, theoretical_slope, seconds, finished_at, point, params, metrics FROM results ORDER BY 1, 2`) +
		l.sweep("query", "--format=csv", "SELECT run_id, step, metric, value FROM curves ORDER BY 1, 2, 3")
	if want, _ := os.ReadFile("testdata/format1.csv"); got != string(want) {
		t.Errorf("the views give\n%s", got)
	}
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
}
