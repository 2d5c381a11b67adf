package commandline

import (
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/reports"
	"github.com/sweep/sweep/sweep"
)

func htmlCommand() *cli.Command {
	return &cli.Command{
		Name: "html", ArgsUsage: "[SWEEP...]", Usage: "write one self-contained page, to send to a co-author",
		Flags: []cli.Flag{dbFlag(), &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "the `FILE` to write"}},
		Description: describe("It holds the status, reports, plots, failures and provenance of every sweep by default.",
			"sweep html --output results.html"),
		Action: withDB(sweep.OpenToRead, func(c *cli.Context, db *sweep.DB) error {
			path := c.String("output")
			if path == "" {
				return errNoOutput
			}
			names, err := namedSweeps(c, db)
			if err != nil {
				return err
			}
			problems, err := reports.WritePage(c.Context, db, path, names...)
			if err != nil {
				return err
			}
			say("wrote %s", path)
			return problems
		}),
	}
}
