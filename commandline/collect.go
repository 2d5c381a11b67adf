package commandline

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/plan/feedback"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/internal/work/slurm"
)

func collectCommand() *cli.Command {
	return &cli.Command{
		Name: "collect", ArgsUsage: "[SWEEP]", Usage: "merge what Slurm jobs have finished so far",
		Flags:       []cli.Flag{dbFlag(), &cli.BoolFlag{Name: "wait", Usage: "first wait for the jobs to end", DisableDefaultText: true}},
		Description: describe("It is safe at any time. The unfinished runs of a task that has ended become pending again.", "sweep collect"),
		Action: withDB(store.Write, func(c *cli.Context, db *store.Store) error {
			if _, err := namedSweeps(c, db); err != nil {
				return err
			}
			collection, err := collect(c, db, c.Args().First())
			if err != nil {
				return err
			}
			names := slices.Concat(c.Args().Slice(), collection.Sweeps)
			return followUp(c.Context, db, slices.Compact(slices.Sorted(slices.Values(names))))
		}),
	}
}

// followUp plans the next round of each sweep that has one, so that it does not look finished, and repeats its runs' warnings.
func followUp(ctx context.Context, db *store.Store, names []string) error {
	for _, name := range names {
		loop := feedback.Loop{Sweeps: []string{name}, Notice: notify}
		added, err := loop.CatchUp(ctx, db)
		switch {
		case usage.Is(err):
			say("warning: %v", err)
		case err != nil:
			return err
		case added:
			say("%s has another round; `sweep submit` sends its pending runs", name)
		}
	}
	return sayDoubts(ctx, db, names)
}

func collect(c *cli.Context, db *store.Store, sweep string) (slurm.Collection, error) {
	if c.Bool("wait") {
		if err := slurm.Wait(c.Context, db, sweep, notify); err != nil {
			say("the jobs go on; `sweep collect` fetches their results, and `sweep cancel` ends them")
			return slurm.Collection{}, err
		}
	}
	collection, err := slurm.Collect(c.Context, db, sweep)
	if err == nil || collection.Results > 0 {
		sayCollected(collection)
	}
	return collection, err
}

func sayCollected(c slurm.Collection) {
	say("collected %s; %s still queued or running", value.Count(c.Results, "result"), value.Count(c.Live, "task"))
	if c.Released > 0 {
		say("tasks ended with %s left, now pending again; their logs are in %s", value.Count(c.Released, "run"), strings.Join(c.LogDirs, ", "))
	}
	sayConflicts(c.Merger)
}
