package commandline

import (
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/sweep"
)

func exportCommand() *cli.Command {
	return &cli.Command{
		Name:      "export",
		ArgsUsage: "[SWEEP]",
		Usage:     "write a row for each run, as CSV, JSON Lines or Parquet",
		Flags: []cli.Flag{
			dbFlag(),
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "the `FILE` to write: .csv, .jsonl or .parquet"},
		},
		Description: describe("Every parameter and metric gets a typed column of its own. Without SWEEP, it exports the whole database.",
			"sweep export rates --output rates.parquet"),
		Action: withDB(sweep.OpenToRead, func(c *cli.Context, db *sweep.DB) error {
			path := c.String("output")
			if path == "" {
				return errNoOutput
			}
			rows, err := db.Export(c.Context, c.Args().First(), path)
			if err == nil {
				say("wrote %s to %s", value.Count(rows, "row"), path)
			}
			return err
		}),
	}
}
