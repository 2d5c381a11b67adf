package sweep

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/sweep/sweep/internal/formats/export"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/internal/work/execute"
	"github.com/sweep/sweep/solver"
)

// A Tally counts what a check has seen.
type Tally struct {
	Runs, Results int64
	Unsummed      int64 // of the results, those that format 1 stored with no checksum
}

// Check verifies the file's structure, the id of each run and the checksum of each result. It changes nothing.
func (db *DB) Check(ctx context.Context) (Tally, error) {
	tally, err := db.store().Check(ctx)
	return Tally(tally), err
}

// Backup writes a whole, checked copy to one file. Only with replace may that be an earlier database.
func (db *DB) Backup(ctx context.Context, path string, replace bool) (Tally, error) {
	switch err := db.store().CheckOutput(ctx, path); {
	case errors.Is(err, store.ErrDatabase) && !replace:
		return Tally{}, usage.Errorf("%w, or give --replace", err)
	case err != nil && !errors.Is(err, store.ErrDatabase):
		return Tally{}, err
	}
	if _, err := os.Stat(path + "-wal"); err == nil {
		return Tally{}, usage.Errorf("%s has a log, so it is in use or was not closed; choose another name", path)
	}
	tally, err := db.store().Backup(ctx, path)
	return Tally(tally), err
}

// Export writes a row for each run of a sweep, or with no name of the whole database, and counts them.
// The file's name ends in .csv, .jsonl or .parquet.
func (db *DB) Export(ctx context.Context, name, path string) (rows int64, err error) {
	if err := db.store().CheckOutput(ctx, path); err != nil {
		return 0, err
	}
	if name != "" {
		if _, err := db.Find(ctx, name); err != nil {
			return 0, err
		}
	}
	return export.Write(ctx, db.store(), name, path)
}

// A Shard is a database that holds a part of a sweep's pending runs.
type Shard struct {
	Path string
	Runs int64
	Cost float64
}

// Shard copies a sweep's pending runs into at most count databases of equal cost, in a folder. The runs stay pending here.
func (db *DB) Shard(ctx context.Context, name string, count int, dir string) (shards []Shard, err error) {
	sweep, err := db.store().Sweep(ctx, name)
	if err != nil {
		return nil, err
	}
	if count < 1 || count > store.MaxShards {
		return nil, usage.Errorf("give a --count in [1, %d]", store.MaxShards)
	}
	if _, err := db.store().Recover(ctx); err != nil {
		return nil, err
	}
	if err := db.prepare(ctx, sweep, db.locator(""), nil); err != nil {
		return nil, err
	}
	made, err := db.store().Shard(ctx, sweep, count, execute.Bundle, func(i int) string {
		return filepath.Join(dir, fmt.Sprintf("shard-%0*d.db", len(strconv.Itoa(count)), i+1))
	})
	for _, shard := range made {
		shards = append(shards, Shard(shard))
	}
	return shards, err
}

// Merge brings in shards or other databases, all or none, and returns how many results are new.
// Where two results disagree, the stored one stays, and notice hears of it.
func (db *DB) Merge(ctx context.Context, paths []string, notice Notice) (results int64, err error) {
	merger, err := db.store().Merge(ctx, paths, solver.DiagnosticsOf)
	if err != nil {
		return 0, fmt.Errorf("%w; nothing was merged", err)
	}
	notice.conflicts(merger)
	return merger.Results, nil
}

func (n Notice) conflicts(m store.Merger) {
	if m.Unfinished != nil {
		n.say("the results are merged, and the next command that writes moves their folders into place: %v", m.Unfinished)
	}
	for _, name := range m.Renamed {
		n.say("a sweep had the name of one here but another grid, so it came in as %s", name)
	}
	if m.OtherCode > 0 {
		n.say("%s read other versions of some files than the rest of their sweep, so they are stored but not counted; "+
			"`sweep run` computes what is not current, and --accept-changes keeps them", value.Count(m.OtherCode, "result"))
	}
	if m.Unheld -= m.OtherCode; m.Unheld > 0 {
		n.say("no sweep's grid here holds %s of the new results; they are stored, with sweep NULL, "+
			"and any plan that asks for them reuses them", humanize.Comma(m.Unheld))
	}
	if m.Disagreed > 0 {
		n.say("warning: results disagree for %s; those stored first are kept", value.Count(m.Disagreed, "run"))
	}
	for _, d := range m.Disagreements {
		n.say("  run %s has %s here, but %s in %s", d.RunID, d.Kept, d.Other, d.Source)
	}
}
