// Package importer reads runs that ended elsewhere: in a table, or in what a tracker or a trainer has written.
package importer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/external/program"
	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/secret"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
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

	textColumns map[int]bool // of a sheet: those whose parameters stay text

	wanted map[string]bool // by a metric's name
	found  map[string]bool // those of Metrics that some name has matched
}

// Read delivers each run of a source, and returns remarks on how it was read. It never writes to the source.
func Read(ctx context.Context, o Options, deliver func(run.Incoming) error) (notes []string, err error) {
	r := &reading{Options: o, ctx: ctx, deliver: deliver, wanted: map[string]bool{}, found: map[string]bool{}}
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
	for _, name := range o.Metrics {
		if !r.found[name] {
			known := slices.Concat(slices.Collect(maps.Values(r.edits.seen)), slices.Collect(maps.Keys(r.wanted)))
			return nil, usage.Errorf("%s: --metrics names %q, which is no column%s; nothing was imported", o.Path, name,
				suggest.Hint(name, slices.Compact(slices.Sorted(slices.Values(known)))))
		}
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
	for name, v := range run.Params {
		run.Params[name] = asParameter(v)
	}
	maps.DeleteFunc(run.Metrics, func(name string, _ any) bool { return !r.wants(name) })
	run.Params = r.edits.renamed(run.Params)
	run.Metrics = r.edits.renamed(run.Metrics)
	kept := run.Curve[:0]
	for _, c := range run.Curve {
		wanted := r.wants(c.Metric)
		if c.Metric = r.edits.name(c.Metric); wanted && c.Metric != "" {
			kept = append(kept, c)
		}
	}
	run.Curve = kept
	if run.Goal.Metric != "" {
		run.Goal.Metric = r.edits.name(run.Goal.Metric)
	}
	if err := r.edits.derive(&run, func(name string) bool { return r.matches(r.Metrics, name) }); err != nil {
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
	secret.Masker{}.MaskValues(in.Params)
	value.ReplaceReals(in.Metrics, value.Number)
	if !in.Started.IsZero() && !in.Ended.IsZero() && math.IsNaN(in.Seconds) {
		in.Seconds = in.Ended.Sub(in.Started).Seconds()
	}
	r.runs++
	return cmp.Or(r.ctx.Err(), r.deliver(in))
}

// wants reports whether a metric is kept: all are, unless the user has named some.
func (r *reading) wants(name string) bool {
	if _, known := r.wanted[name]; !known {
		r.wanted[name] = len(r.Metrics) == 0 || r.matches(r.Metrics, name)
	}
	return r.wanted[name]
}

// matches reports whether a name is one of some, in which * stands for anything.
func (r *reading) matches(patterns []string, name string) (matched bool) {
	if written, found := meant(name, patterns); found {
		r.found[written] = true
		matched = true
	}
	for _, pattern := range patterns {
		if !strings.Contains(pattern, "*") {
			continue
		}
		if is, _ := regexp.MatchString("^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+"$", name); is {
			r.found[pattern] = true
			matched = true
		}
	}
	return matched
}

// asParameter holds a number that is not finite as a spec's is held.
func asParameter(v any) any {
	switch x, numeric := value.Float(v); {
	case numeric && math.IsNaN(x):
		return "nan"
	case math.IsInf(x, 0):
		return value.Real(x)
	}
	return v
}

// ownName names a sweep after the source.
func (r *reading) ownName() string {
	path, _ := filepath.Abs(r.Path)
	base := filepath.Base(strings.TrimSuffix(path, ".gz"))
	if strings.Contains(base, ".tfevents.") {
		return cmp.Or(r.Name, "events")
	}
	return cmp.Or(r.Name, strings.TrimSuffix(base, filepath.Ext(base)), base)
}

// addGathered adds a run whose metrics were reported one after another.
func (r *reading) addGathered(in run.Incoming, each func(report func(map[string]any)) error) error {
	out, err := program.Gather(each)
	if err != nil {
		return err
	}
	in.Sweep = cmp.Or(in.Sweep, r.ownName())
	in.State = cmp.Or(in.State, run.Done)
	in.Seconds = cmp.Or(in.Seconds, math.NaN())
	in.Metrics = out.Metrics
	in.Curve = out.Curve
	r.notes = append(r.notes, out.Warnings...)
	return r.add(in, "run "+in.Key)
}
