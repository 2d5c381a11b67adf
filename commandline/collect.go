package commandline

import (
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/sweep"
)

func collectCommand() *cli.Command {
	return &cli.Command{
		Name: "collect", ArgsUsage: "[SWEEP]", Usage: "merge what Slurm jobs have finished so far",
		Flags: []cli.Flag{dbFlag(), &cli.BoolFlag{Name: "wait", Usage: "first wait for the jobs to end", DisableDefaultText: true}},
		Description: describe("It is safe at any time. The unfinished runs of a task that has ended become pending again.",
			"sweep collect"),
		Action: withDB(sweep.OpenToWrite, func(c *cli.Context, db *sweep.DB) error {
			names, err := db.Collect(c.Context, c.Args().First(), c.Bool("wait"), notify)
			if err != nil {
				return err
			}
			return sayWarnings(c.Context, db, names)
		}),
	}
}
