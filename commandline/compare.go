package commandline

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/reports"
	"github.com/sweep/sweep/sweep"
)

func compareCommand() *cli.Command {
	return &cli.Command{
		Name: "compare", ArgsUsage: "A B", Usage: "show how two runs, or two sweeps, differ in parameters, metrics and code",
		Flags:       []cli.Flag{dbFlag(), formatFlag()},
		Description: describe("Two sweeps' metrics are compared over the points that both have finished.", "sweep compare 3fa9c2 b71e04"),
		Action: withDB(sweep.OpenToRead, func(c *cli.Context, db *sweep.DB) error {
			comparison, err := reports.Compare(c.Context, db, c.Args().Get(0), c.Args().Get(1))
			if err != nil {
				return err
			}
			if forPrograms(c) {
				return show(c, comparison.Record)
			}
			if err := show(c, comparison.Tables...); err != nil {
				return err
			}
			_, err = fmt.Printf("\nCode\n\n%s\n", table.Printable(comparison.Code, "\n\t"))
			return err
		}),
	}
}
