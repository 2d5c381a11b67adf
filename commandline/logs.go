package commandline

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/sweep"
)

func logsCommand() *cli.Command {
	return &cli.Command{
		Name:      "logs",
		ArgsUsage: "RUN",
		Usage:     "print a run's log, also while it runs",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "keep printing until the run ends", DisableDefaultText: true},
			dbFlag(),
		},
		Description: describe("It prints the log of each attempt. Lines of metrics are in the curves, and not here.",
			"sweep logs 3fa9c2 --follow"),
		Action: withDB(sweep.OpenToRead, func(c *cli.Context, db *sweep.DB) error {
			return db.WriteLog(c.Context, os.Stdout, c.Args().First(), c.Bool("follow"), notify)
		}),
	}
}
