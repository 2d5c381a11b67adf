package commandline

import (
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/sweep"
)

func cancelCommand() *cli.Command {
	return &cli.Command{
		Name: "cancel", ArgsUsage: "SWEEP", Usage: "stop a sweep, in every process and on Slurm", Flags: []cli.Flag{dbFlag()},
		Description: describe("Its unfinished runs stay pending until it is next named to resume, run or submit.", "sweep cancel rates"),
		Action: withSweep(sweep.OpenToWrite, func(c *cli.Context, db *sweep.DB, name string) error {
			return db.Cancel(c.Context, name, notify)
		}),
	}
}
