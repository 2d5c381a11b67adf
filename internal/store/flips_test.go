package store_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/testkit"
	"github.com/sweep/sweep/internal/testkit/studies"
	"github.com/sweep/sweep/internal/work/execute"
	"github.com/sweep/sweep/solver"
	"github.com/sweep/sweep/sweep"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// merged returns the results, curves and code of a new database into which a file was merged.
func merged(t *testing.T, source string) (rows []string, err error) {
	dir := t.TempDir()
	defer os.RemoveAll(dir)
	db, err := store.Open(t.Context(), filepath.Join(dir, "sweep.db"), store.Create)
	must(t, err)
	defer db.Close()
	if err := mergeOne(t.Context(), db, source); err != nil {
		return nil, err
	}
	const contents = "(SELECT digest, content FROM contents)"
	for _, view := range []string{"results", "curves", "curve_ends", "snapshots", "sweep_files", "tasks", contents} {
		must(t, db.Query(t.Context(), "SELECT * FROM "+view, nil, 1<<30, func([]string) error { return nil }, func(row []any) error {
			rows = append(rows, fmt.Sprint(row...))
			return nil
		}))
	}
	slices.Sort(rows)
	return rows, nil
}

const builtInStudy = "{replicates: 10, grid: {r: 0.25, nu: 0.5, d: 8, n: [20, 40], gamma: [0.1, 50], checkpoints: 4}}"

// workedShard returns the path of a finished shard that holds the whole of a spec.
func workedShard(t *testing.T, spec string) string {
	db, found := studies.Stored(t, studies.Plan(t, spec))
	path := filepath.Join(t.TempDir(), "shard.db")
	_, err := db.Shard(t.Context(), found, 1, execute.Bundle, func(int) string { return path })
	must(t, err)
	shard, err := sweep.Open(t.Context(), path)
	must(t, err)
	_, err = shard.Work(t.Context(), sweep.WorkOptions{})
	must(t, errors.Join(err, shard.Close()))
	return path
}

func TestNoChangedCellChangesWhatIsMerged(t *testing.T) {
	testkit.Long(t)
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("train.sh", []byte(`for step in 1 2 3; do echo "{\"step\": $step, \"loss\": $1.$step}"; done`), 0o666))
	for _, spec := range []string{builtInStudy, `{command: [sh, train.sh, "{lr}"], grid: {lr: [1, 2]}}`} {
		path := workedShard(t, spec)
		want, err := merged(t, path)
		must(t, err)
		content, err := os.ReadFile(path)
		must(t, err)
		for _, update := range changesOfCells(t, path) {
			must(t, os.WriteFile(path, content, 0o666))
			db, err := sql.Open("sqlite", path)
			must(t, err)
			_, err = db.Exec(update)
			must(t, errors.Join(err, db.Close()))
			if got, err := merged(t, path); err == nil && !slices.Equal(got, want) {
				t.Errorf("the merged rows differ after %s", update)
			}
		}
	}
}

// changesOfCells returns a statement for each column that has values. It changes the largest, so that the rows keep their order.
func changesOfCells(t *testing.T, path string) (updates []string) {
	db, err := sql.Open("sqlite", path)
	must(t, err)
	defer db.Close()
	columns, err := db.Query(`SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'`)
	must(t, err)
	defer columns.Close()
	for columns.Next() {
		var table, column, kind string
		must(t, columns.Scan(&table, &column))
		must(t, db.QueryRow(fmt.Sprintf(`SELECT typeof(max(%q)) FROM %s`, column, table)).Scan(&kind))
		changed := map[string]string{
			"integer": `%[2]q + 1`,
			"real":    `%[2]q + 1`,
			"text":    `%[2]q || '0'`,
			"blob":    `CAST(%[2]q || '0' AS BLOB)`,
		}[kind]
		if changed != "" {
			const largest = ` WHERE %[2]q = (SELECT max(%[2]q) FROM %[1]s)`
			updates = append(updates, fmt.Sprintf(`UPDATE OR IGNORE %[1]s SET %[2]q = `+changed+largest, table, column))
		}
	}
	must(t, columns.Err())
	return updates
}

func TestNoFlippedBitChangesWhatIsMerged(t *testing.T) {
	testkit.Long(t)
	path := workedShard(t, builtInStudy)
	want, err := merged(t, path)
	must(t, err)
	content, _ := os.ReadFile(path)
	random := rand.New(rand.NewPCG(13, 1))
	refused := 0
	wanted := 1000
	for flips := 0; flips < wanted; {
		// Most of a small file is empty space, in which a flip shows nothing.
		at := random.IntN(len(content))
		bit := byte(1) << random.IntN(8)
		if !slices.ContainsFunc(content[max(0, at-4):at+1], func(b byte) bool { return b != 0 }) {
			continue
		}
		flips++
		content[at] ^= bit
		must(t, os.WriteFile(path, content, 0o666))
		content[at] ^= bit
		if got, err := merged(t, path); err != nil {
			refused++
		} else if !slices.Equal(got, want) {
			t.Errorf("flipping the bit %#x of byte %d, after %q, changed the merged rows", bit, at, content[max(0, at-30):at+1])
		}
	}
	t.Logf("%d of %d flips were refused", refused, wanted)
}

func mergeOne(ctx context.Context, into *store.Store, path string) error {
	_, err := into.Merge(ctx, []string{path}, solver.DiagnosticsOf)
	return err
}
