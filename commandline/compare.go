package commandline

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
)

func compareCommand() *cli.Command {
	return &cli.Command{
		Name: "compare", ArgsUsage: "A B", Usage: "show how two runs, or two sweeps, differ in parameters, metrics and code",
		Flags:       []cli.Flag{dbFlag(), formatFlag()},
		Description: describe("Two sweeps' metrics are compared over the points that both have finished.", "sweep compare 3fa9c2 b71e04"),
		Action: withDB(store.Read, func(c *cli.Context, db *store.Store) error {
			a, err := findSubject(c, db, c.Args().Get(0))
			if err != nil {
				return err
			}
			b, err := findSubject(c, db, c.Args().Get(1))
			if err != nil {
				return err
			}
			compare := report.CompareRuns
			if a.Kind != b.Kind {
				return usage.Errorf("%s is a %s, but %s is a %s; compare two of a kind", c.Args().Get(0), a.Kind, c.Args().Get(1), b.Kind)
			} else if a.Kind == store.SweepKind {
				compare = report.CompareSweeps
			}
			comparison, err := compare(c.Context, db, a.Name, b.Name)
			if err != nil {
				return err
			}
			if forPrograms(c) {
				return show(c, comparison.Flat())
			}
			if err := show(c, comparison.Tables...); err != nil {
				return err
			}
			_, err = fmt.Printf("\nCode\n\n%s\n", table.Printable(comparison.Code, "\n\t"))
			return err
		}),
	}
}
