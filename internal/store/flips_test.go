package store_test

import (
	"context"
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

// merged returns the views of a new database into which a file was merged.
func merged(t *testing.T, source string) (rows []string, err error) {
	dir := t.TempDir()
	defer os.RemoveAll(dir)
	db, err := store.Open(t.Context(), filepath.Join(dir, "sweep.db"), store.Create)
	must(t, err)
	defer db.Close()
	if err := mergeOne(t.Context(), db, source); err != nil {
		return nil, err
	}
	for _, view := range []string{"results", "curves"} {
		must(t, db.Query(t.Context(), "SELECT * FROM "+view, nil, 1<<30, func([]string) error { return nil }, func(row []any) error {
			rows = append(rows, fmt.Sprint(row...))
			return nil
		}))
	}
	slices.Sort(rows)
	return rows, nil
}

func TestNoFlippedBitChangesWhatIsMerged(t *testing.T) {
	if testing.Short() {
		t.Skip("it merges a thousand files")
	}
	db, found := studies.Stored(t, studies.Plan(t,
		"{replicates: 10, grid: {r: 0.25, nu: 0.5, d: 8, n: [20, 40], gamma: [0.1, 50], checkpoints: 4}}"))
	path := filepath.Join(t.TempDir(), "shard.db")
	_, err := db.Shard(t.Context(), found, 1, execute.Bundle, func(int) string { return path })
	must(t, err)
	shard, err := sweep.Open(t.Context(), path)
	must(t, err)
	_, err = shard.Work(t.Context(), sweep.WorkOptions{})
	must(t, errors.Join(err, shard.Close()))
	want, err := merged(t, path)
	must(t, err)
	content, _ := os.ReadFile(path)
	random := rand.New(rand.NewPCG(13, 1))
	refused := 0
	wanted := testkit.Effort(100, 1000)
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
