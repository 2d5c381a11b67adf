package commandline

import (
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/formats/export"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
)

func exportCommand() *cli.Command {
	return &cli.Command{
		Name: "export", ArgsUsage: "[SWEEP]", Usage: "write a row for each run, as CSV, JSON Lines or Parquet",
		Flags: []cli.Flag{dbFlag(), &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "the `FILE` to write: .csv, .jsonl or .parquet"}},
		Description: describe("Every parameter and metric gets a typed column of its own. Without SWEEP, it exports the whole database.",
			"sweep export rates --output rates.parquet"),
		Action: withDB(store.Read, func(c *cli.Context, db *store.Store) error {
			path, err := outputFile(c, db)
			if err != nil {
				return err
			}
			if _, err := namedSweeps(c, db); err != nil {
				return err
			}
			rows, err := export.Write(c.Context, db, c.Args().First(), path)
			if err == nil {
				say("wrote %s to %s", value.Count(rows, "row"), path)
			}
			return err
		}),
	}
}
