package commandline

import (
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/expr/names"
	"github.com/sweep/sweep/reports"
	"github.com/sweep/sweep/sweep"
)

const usualRuns = 50

func runsCommand() *cli.Command {
	return &cli.Command{
		Name: "runs", ArgsUsage: "[SWEEP]", Usage: "list a sweep's runs",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "where", Usage: "keep the runs that meet a `CONDITION` on parameters, metrics, state or tag"},
			&cli.StringFlag{Name: "sort", Usage: "sort by `NAME`; -NAME puts the largest first"},
			&cli.StringSliceFlag{Name: "columns", Usage: "show these `NAMES`, separated by commas"},
			&cli.IntFlag{Name: "limit", Usage: "show at most `COUNT` runs; 0 for all", DefaultText: "50, or all for csv and json"},
			dbFlag(), formatFlag(),
		},
		Description: describe("A run that is still going shows the last point of its curve.",
			"sweep runs --where 'lr < 1/100 and state = done' --sort=-accuracy --limit 10"),
		Action: withSweep(sweep.OpenToRead, listRuns),
	}
}

// listFlag returns the items of a flag that takes names between commas, and may be repeated.
func listFlag(c *cli.Context, name string) (items []string) {
	for _, list := range c.StringSlice(name) {
		items = append(items, names.Split(list)...)
	}
	return items
}

func listRuns(c *cli.Context, db *sweep.DB, name string) error {
	o := reports.RunsOptions{
		Sweep:   name,
		Where:   c.String("where"),
		Sort:    c.String("sort"),
		Columns: listFlag(c, "columns"),
		Limit:   c.Int("limit"),
		Whole:   forPrograms(c),
	}
	if !c.IsSet("limit") && !forPrograms(c) {
		o.Limit = usualRuns
	}
	t, err := reports.Runs(c.Context, db, o)
	if err != nil {
		return err
	}
	return show(c, t)
}
