package commandline

import (
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/sweep"
)

func backupCommand() *cli.Command {
	return &cli.Command{
		Name: "backup", ArgsUsage: "FILE", Usage: "write a whole, checked copy of the database, also during a run",
		Flags:       []cli.Flag{dbFlag(), &cli.BoolFlag{Name: "replace", Usage: "write over an earlier backup", DisableDefaultText: true}},
		Description: describe("The copy is one file, which needs no log. Unlike cp, this is safe at any moment.", "sweep backup monday.db"),
		Action: withDB(sweep.OpenToRead, func(c *cli.Context, db *sweep.DB) error {
			path := c.Args().First()
			tally, err := db.Backup(c.Context, path, c.Bool("replace"))
			if err == nil {
				say("wrote %s, with %s", path, value.Count(tally.Results, "result"))
			}
			return err
		}),
	}
}

func checkCommand() *cli.Command {
	return &cli.Command{
		Name: "check", Usage: "verify the database's structure, and the checksum of every result", Flags: []cli.Flag{dbFlag()},
		Description: describe("It changes nothing, and exits with 1 if the file is damaged or was copied without its log.",
			"sweep check --db monday.db"),
		Action: func(c *cli.Context) error {
			db, err := sweep.OpenToRead(c.Context, databaseName(c))
			if err != nil {
				return err
			}
			defer db.Close()
			tally, err := db.Check(c.Context)
			if err != nil {
				return err
			}
			say("%s is sound: %s, %s", databaseName(c), value.Count(tally.Runs, "run"), value.Count(tally.Results, "result"))
			if tally.Unsummed > 0 {
				say("there is no checksum for %s stored in format 1", value.Count(tally.Unsummed, "result"))
			}
			return nil
		},
	}
}
