// Package importer reads runs that ended elsewhere: in a table, or in the store of Optuna or MLflow.
package importer

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/run"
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
	deliver func(run.Incoming) error
	runs    int64
	skipped int64 // had not started
	notes   []string
}

// Read delivers each run of a source, and returns remarks on how it was read. It never writes to the source.
func Read(ctx context.Context, o Options, deliver func(run.Incoming) error) (notes []string, err error) {
	r := &reading{Options: o, ctx: ctx, deliver: deliver}
	if r.edits, err = parseEdits(o); err != nil {
		return nil, err
	}
	err = r.read()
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
func (r *reading) add(run run.Incoming, place string) error {
	if len(r.Metrics) > 0 {
		return fmt.Errorf("%s says itself which are the metrics, so leave out --metrics", r.Path)
	}
	run.Params = r.edits.renamed(run.Params)
	run.Metrics = r.edits.renamed(run.Metrics)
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

func (r *reading) finish(in run.Incoming) error {
	if in.State == run.Pending {
		r.skipped++
		return nil
	}
	if in.State == run.Running {
		in.State = run.Lost
		in.Error = "it was still running when it was imported"
	}
	for _, metric := range in.Metrics {
		if x, numeric := value.Float(metric); numeric && !value.Finite(x) && in.State == run.Done {
			in.State = run.Diverged
		}
	}
	value.ReplaceReals(in.Metrics, value.Number)
	if !in.Started.IsZero() && !in.Ended.IsZero() && math.IsNaN(in.Seconds) {
		in.Seconds = in.Ended.Sub(in.Started).Seconds()
	}
	r.runs++
	return cmp.Or(r.ctx.Err(), r.deliver(in))
}
