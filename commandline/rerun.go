package commandline

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/internal/work/schedule"
	"github.com/sweep/sweep/solver"
)

func rerunCommand() *cli.Command {
	return &cli.Command{
		Name: "rerun", ArgsUsage: "RUN", Usage: "run it again in the foreground, and say whether the result repeats",
		Flags:       []cli.Flag{&cli.StringFlag{Name: "spec-dir", Usage: "the `FOLDER` that now holds the spec, if it has moved"}, dbFlag(), formatFlag()},
		Description: describe("It is for debugging, and stores nothing. It uses the code as it is now, and an empty temporary folder.", "sweep rerun 3fa9c2"),
		Action:      withDB(store.Read, rerun),
	}
}

func rerun(c *cli.Context, db *store.Store) error {
	stored, err := db.Run(c.Context, c.Args().First())
	if err != nil {
		return err
	}
	found, err := solver.Lookup(stored.Solver)
	if err != nil {
		return usage.Errorf("run %.10s is %s, so this program has no way to run it", stored.RunID, stored.Solver)
	}
	dir := cmp.Or(c.String("spec-dir"), stored.Setup.Dir)
	if err := sayWhatChanged(c, db, stored, dir); err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "sweep-rerun-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	defer finishWhatever()()
	result, err := schedule.Solve(c.Context, stored.Setup, stored.Params, solver.Run{
		ID: stored.RunID, SpecDir: dir, FileDir: folder, Seat: &solver.Seat{Stdout: os.Stderr, Stderr: os.Stderr}, Grace: foregroundGrace,
	})
	if err != nil && stored.Error != nil && *stored.Error == err.Error() {
		return fmt.Errorf("it fails in the same way: %w", err)
	} else if err != nil {
		return fmt.Errorf("the stored run is %s, and this one failed: %w", stored.State, err)
	}
	was, _ := value.ParseObject(*cmp.Or(stored.Metrics, new("{}")))
	now, _ := value.ParseObject(value.JSON(map[string]any(result.Metrics)))
	t, differing := report.CompareMetrics(was, now, "stored", "now")
	differing = slices.DeleteFunc(differing, func(name string) bool { return slices.Contains(found.Describe().Diagnostics, name) })
	differing = append(differing, differingCurves(stored.Curve, result.Curve)...)
	switch {
	case stored.State != store.Done && stored.State != store.Diverged:
		say("the stored run is %s, and this one ran to its end", stored.State)
	case len(differing) > 0:
		say("the result does not repeat: it differs in %s", value.SomeOf(differing))
	default:
		say("the result repeats")
	}
	return show(c, t)
}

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

func sayWhatChanged(c *cli.Context, db *store.Store, stored store.Detail, dir string) error {
	if stored.Snapshot == "" {
		return schedule.Check(stored.Setup, dir)
	}
	was, err := db.Files(c.Context, stored.Snapshot)
	if err != nil {
		return err
	}
	project, err := db.Project(c.Context, dir, stored.Setup.Command, nil)
	if err != nil {
		return err
	}
	if changed := project.Changed(was, project.Take().Files); len(changed) > 0 {
		say("note: changed since the stored run: %s", value.SomeOf(changed))
	}
	return nil
}
