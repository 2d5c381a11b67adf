package commandline

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/slurm"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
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
			return collect(c, db, c.Args().First())
		}),
	}
}

// collect serves `submit --wait` too, for which runs that never ran are an error.
func collect(c *cli.Context, db *store.Store, sweep string) error {
	if c.Bool("wait") {
		if err := slurm.Wait(c.Context, db, sweep, notify); err != nil {
			say("the jobs go on; `sweep collect` fetches their results, and `sweep cancel` ends them")
			return err
		}
	}
	collection, err := slurm.Collect(c.Context, db, sweep)
	if err == nil || collection.Results > 0 {
		sayCollected(collection)
	}
	if err == nil && c.Command.Name == "submit" && collection.Released > 0 {
		return fmt.Errorf("the jobs ended before %s was finished", sweep)
	}
	return err
}

func sayCollected(c slurm.Collection) {
	say("collected %s; %s still queued or running", value.Count(c.Results, "result"), value.Count(c.Live, "task"))
	if c.Released > 0 {
		say("tasks ended with %s left, now pending again; their logs are in %s", value.Count(c.Released, "run"), strings.Join(c.LogDirs, ", "))
	}
	sayConflicts(c.Merger)
}
