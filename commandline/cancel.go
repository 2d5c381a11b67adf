package commandline

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/shell"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/work/slurm"
)

func cancelCommand() *cli.Command {
	return &cli.Command{
		Name: "cancel", ArgsUsage: "SWEEP", Usage: "stop a sweep, in every process and on Slurm", Flags: []cli.Flag{dbFlag()},
		Description: describe("Its unfinished runs stay pending until it is next named to resume, run or submit.", "sweep cancel rates"),
		Action: withSweep(store.Write, func(c *cli.Context, db *store.Store, sweep store.Sweep) error {
			if err := db.SetCancelled(c.Context, sweep, true); err != nil {
				return err
			}
			say("cancelled %s; `sweep resume %s` goes on", sweep.Name, shell.Quote(sweep.Name))
			ids, err := slurm.Cancel(c.Context, db, sweep.Name)
			for _, id := range ids {
				say("cancelled Slurm job %s; `sweep collect --wait` fetches what it finished", id)
			}
			if err != nil {
				return fmt.Errorf("its Slurm jobs may still be running: %w", err)
			}
			return nil
		}),
	}
}
