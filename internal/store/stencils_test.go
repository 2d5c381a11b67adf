package store_test

import (
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/testkit"
	"github.com/sweep/sweep/internal/testkit/studies"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

func init() { solver.Register(studies.Echo{}) }

func cells(t *testing.T, db *store.Store, query string) (rows [][]string) {
	must(t, db.Query(t.Context(), query, nil, 1<<30, func([]string) error { return nil }, func(row []any) error {
		var texts []string
		for _, cell := range row {
			texts = append(texts, fmt.Sprint(cell))
		}
		rows = append(rows, texts)
		return nil
	}))
	return rows
}

func TestStencilsGiveBackAwkwardJSON(t *testing.T) {
	db, _ := studies.Stored(t, studies.Run(t, `{solver: echo, grid: {
		note: ["100%s %d%%", 'a,"n":7}', "é"], inner: [[1, 2]], n: [7, 70, 0.5, 9007199254740993], gamma: [0.1234567890123, "x,y"], T: -3,
		out_a: 1, out_b: 2, out_c: 3, out_d: 4, out_e: 5, out_f: 6, out_g: 7, out_h: 8, out_i: 9.5, out_j: [1e-7, 2]}}`))
	if _, err := db.Check(t.Context()); err != nil { // the ids and the checksums were taken of the whole texts
		t.Error(err)
	}
	const query = `SELECT point, params, metrics FROM results`
	rows := cells(t, db, query)
	points := map[string]bool{}
	for _, row := range rows {
		point, err := value.ParseObject(row[0])
		must(t, err)
		points[row[0]] = true
		if value.JSON(point) != row[1] || !strings.HasPrefix(row[2], `{"a":1,"b":2,`) || !strings.Contains(row[2], `"i":9.5,"j":`) {
			t.Errorf("a row is %q", row)
		}
	}
	if len(points) != 48 {
		t.Errorf("the points are %q", slices.Sorted(maps.Keys(points)))
	}

	out, err := exec.Command(testkit.Program(t, "sqlite3"), "-csv", db.Path(), query).Output()
	must(t, err)
	plain, err := csv.NewReader(strings.NewReader(string(out))).ReadAll()
	if err != nil || !slices.EqualFunc(plain, rows, slices.Equal) {
		t.Errorf("the sqlite3 shell gives\n%s", out)
	}
}

func TestABuiltInRunTakesAtMost500Bytes(t *testing.T) {
	const runs = 8000
	db, _ := studies.Stored(
		t,
		studies.Run(t, `{replicates: 200, grid: {r: [0, 0.5], nu: [0.3, 0.7], d: 8, n: {from: 10, to: 100, step: 10}}}`),
	)
	empty, _ := studies.Stored(t, studies.Run(t, `{replicates: 1, grid: {r: 0, nu: 1, n: 10}}`))
	bytes := func(db *store.Store) int64 {
		_, _, err := db.Shrink(t.Context(), true)
		must(t, err)
		info, err := os.Stat(db.Path())
		must(t, err)
		return info.Size()
	}
	if each := (bytes(db) - bytes(empty)) / runs; each > 500 {
		t.Errorf("a run takes %d bytes", each)
	}
}

func TestRemovingASweepLeavesNoStencil(t *testing.T) {
	db, found := studies.Stored(t, studies.Run(t, `{solver: echo, grid: {name: [private, secret], out_loss: 1}}`))
	const count = `SELECT count(*) FROM stencils`
	before := cells(t, db, count)[0][0]
	_, err := db.Remove(t.Context(), found)
	must(t, err)
	if after := cells(t, db, count)[0][0]; before == "0" || after != "0" {
		t.Errorf("there were %s stencils, and are %s", before, after)
	}
}
