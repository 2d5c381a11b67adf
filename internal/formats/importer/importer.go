// Package importer reads runs that ended elsewhere: in a table, or in the store of Optuna or MLflow.
package importer

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/opendb"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

// Options say what to read, in the user's words.
type Options struct {
	Path, Name                      string
	Metrics, Rename, Derive, Ignore []string
	Layout                          dataset.Layout
}

// Words returns the options as flags.
func (o Options) Words() []string {
	words := []string{}
	for i, values := range [][]string{o.Metrics, o.Rename, o.Derive, o.Ignore} {
		for _, v := range values {
			words = append(words, "--"+[]string{"metrics", "rename", "derive", "ignore"}[i]+"="+v)
		}
	}
	return words
}

// A reading is one pass over a source.
type reading struct {
	Options
	ctx     context.Context
	edits   *edits
	deliver func(store.Incoming) error
	runs    int64
	skipped int64 // had not started
	notes   []string
}

// Read delivers each run of a source, and returns remarks on how it was read. It never writes to the source.
func Read(ctx context.Context, o Options, deliver func(store.Incoming) error) (notes []string, err error) {
	r := &reading{Options: o, ctx: ctx, deliver: deliver}
	if r.edits, err = parseEdits(o); err != nil {
		return nil, err
	}
	read, err := r.chooseReader()
	if err == nil {
		err = read()
	}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, usage.Errorf("%w; nothing was imported", err)
	case r.runs == 0:
		return nil, usage.Errorf("%s holds no run that has started", o.Path)
	}
	if err := r.edits.checkAllUsed(); err != nil {
		return nil, usage.Errorf("%s: %w; nothing was imported", o.Path, err)
	}
	if r.skipped > 0 {
		r.notes = append(r.notes, "left out "+value.Count(r.skipped, "run")+" that had not started")
	}
	return r.notes, nil
}

func (r *reading) chooseReader() (func() error, error) {
	if info, err := os.Stat(r.Path); err == nil && info.IsDir() {
		return r.mlruns, nil
	}
	file, err := opendb.Open(r.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 16))
	switch extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(r.Path), ".gz")); {
	case bytes.HasPrefix(start, []byte("SQLite format 3")):
		return r.database, nil
	case bytes.HasPrefix(start, []byte("PAR1")):
		return func() error { return r.table(r.parquetRows) }, nil
	case extension == ".jsonl" || extension == ".ndjson" || extension == ".json" || bytes.HasPrefix(start, []byte(`{"`)):
		return func() error { return r.table(r.jsonRows) }, nil
	}
	return func() error { return r.table(r.textRows) }, nil
}

// sweepName names the sweep of one of a store's studies or experiments.
func (r *reading) sweepName(own string, others int) string {
	switch {
	case r.Name == "":
		return own
	case others == 0:
		return r.Name
	}
	return r.Name + "/" + own
}

// add finishes a run from a tracker's store, which says itself what is a metric.
func (r *reading) add(run store.Incoming, place string) error {
	if len(r.Metrics) > 0 {
		return fmt.Errorf("%s says itself which are the metrics, so leave out --metrics", r.Path)
	}
	run.Params, run.Metrics = r.edits.renamed(run.Params), r.edits.renamed(run.Metrics)
	kept := run.Curve[:0]
	for _, c := range run.Curve {
		if c.Metric = r.edits.name(c.Metric); c.Metric != "" {
			kept = append(kept, c)
		}
	}
	run.Curve = kept
	if run.Goal.Metric != "" {
		run.Goal.Metric = r.edits.name(run.Goal.Metric)
	}
	if err := r.edits.derive(run.Params, run.Metrics, nil); err != nil {
		return fmt.Errorf("%s, %s: %w", r.Path, place, err)
	}
	return r.finish(run)
}

func (r *reading) finish(run store.Incoming) error {
	if run.State == store.Pending {
		r.skipped++
		return nil
	}
	if run.State == store.Running {
		run.State, run.Error = store.Lost, "it was still running when it was imported"
	}
	for _, metric := range run.Metrics {
		if x, numeric := value.Float(metric); numeric && !value.Finite(x) && run.State == store.Done {
			run.State = store.Diverged
		}
	}
	value.ReplaceReals(run.Metrics, value.Number)
	if !run.Started.IsZero() && !run.Ended.IsZero() && math.IsNaN(run.Seconds) {
		run.Seconds = run.Ended.Sub(run.Started).Seconds()
	}
	r.runs++
	return cmp.Or(r.ctx.Err(), r.deliver(run))
}

// states holds the words of several trackers.
var states = map[string]string{
	"done": store.Done, "finished": store.Done, "complete": store.Done, "completed": store.Done, "success": store.Done, "succeeded": store.Done, "ok": store.Done, "terminated": store.Done,
	"diverged": store.Diverged, "failed": store.Failed, "fail": store.Failed, "error": store.Failed, "crashed": store.Lost, "lost": store.Lost,
	"pruned": store.Pruned, "killed": store.Stopped, "stopped": store.Stopped, "cancelled": store.Stopped, "preempted": store.Stopped, "running": store.Running,
	"pending": store.Pending, "waiting": store.Pending, "scheduled": store.Pending,
}

func stateOf(word string) (string, bool) {
	state, known := states[strings.TrimPrefix(strings.ToLower(word), "trialstate.")]
	return state, known
}
