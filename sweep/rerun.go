package sweep

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/external/project"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/internal/work/execute"
	"github.com/sweep/sweep/solver"
)

// differingCurves names the curves that have another value at a step that both have.
func differingCurves(was, now []solver.Checkpoint) (names []string) {
	latest := map[solver.Checkpoint]float64{}
	for _, c := range now {
		latest[solver.Checkpoint{Step: c.Step, Metric: c.Metric}] = c.Value
	}
	for _, c := range was {
		if x, both := latest[solver.Checkpoint{Step: c.Step, Metric: c.Metric}]; both && value.Differ(x, c.Value) {
			names = append(names, "the curve of "+c.Metric)
		}
	}
	return slices.Compact(names)
}

// RerunOptions say where to run a stored run again.
type RerunOptions struct {
	SpecDir string    // where the spec's folder lies now, if it has moved
	Output  io.Writer // gets a copy of what a program prints
	Notice  Notice
}

// A Repetition sets a stored run beside the same run made now.
type Repetition struct {
	State       string // of the stored run
	Stored, Now solver.Values
	Differing   []string // the metrics and curves that do not repeat
}

// Rerun makes a stored run again, with the code as it is now and in a temporary folder. It stores nothing.
func (db *DB) Rerun(ctx context.Context, runID string, o RerunOptions) (Repetition, error) {
	stored, err := db.store().Run(ctx, runID)
	if err != nil {
		return Repetition{}, err
	}
	if _, err := solver.Lookup(stored.Solver); err != nil {
		return Repetition{}, usage.Errorf("run %.10s is %s, so this program has no way to run it", stored.RunID, stored.Solver)
	}
	p := db.locator(o.SpecDir).project(&settings.Sweep{NoCode: true}, stored.Setup)
	if err := db.sayWhatChanged(ctx, stored, p, o.Notice); err != nil {
		return Repetition{}, err
	}
	folder, err := os.MkdirTemp("", "sweep-rerun-")
	if err != nil {
		return Repetition{}, err
	}
	defer os.RemoveAll(folder)
	where := solver.Run{
		ID: stored.RunID, SpecDir: p.Dir, FileDir: folder, Seat: &solver.Seat{Stdout: o.Output, Stderr: o.Output}, Grace: foregroundGrace,
	}
	result, err := execute.Solve(ctx, stored.Setup, stored.Params, where, p, nil)
	switch {
	case err != nil && stored.Error != nil && *stored.Error == err.Error():
		return Repetition{}, fmt.Errorf("it fails in the same way: %w", err)
	case err != nil:
		return Repetition{}, fmt.Errorf("the stored run is %s, and this one failed: %w", stored.State, err)
	}
	return compareWithStored(stored, result), nil
}

func compareWithStored(stored store.Detail, result solver.Result) Repetition {
	r := Repetition{State: stored.State}
	r.Stored, _ = value.ParseObject(*cmp.Or(stored.Metrics, new("{}")))
	r.Now, _ = value.ParseObject(value.JSON(map[string]any(result.Metrics)))
	ignored := solver.DiagnosticsOf(stored.Solver)
	_, differing := report.CompareMetrics(r.Stored, r.Now, "", "")
	differing = slices.DeleteFunc(differing, func(name string) bool { return slices.Contains(ignored, name) })
	r.Differing = slices.Concat(differing, differingCurves(stored.Curve, result.Curve))
	return r
}

func (db *DB) sayWhatChanged(ctx context.Context, stored store.Detail, p *project.Project, notice Notice) error {
	if !stored.Setup.ReadsFiles() {
		return execute.Check(stored.Setup, p.Dir)
	}
	was, err := db.store().Files(ctx, stored.Snapshot)
	maps.DeleteFunc(was, func(name, _ string) bool { return strings.HasPrefix(name, "(") })
	if changed := p.Changed(was); changed != nil {
		notice.say("note: changed since the stored run: %s", value.SomeOf(changed))
	}
	return err
}
