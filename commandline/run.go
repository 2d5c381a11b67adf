package commandline

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/sweep"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		ArgsUsage: "[SPEC] [name=v1,v2 ...] [-- PROGRAM...]",
		Usage:     "plan a grid, work it off and print its reports",
		Flags:     append(specFlags(), workersFlag(), plotFlag("also draw the first report in `FILE`: .svg, .png, .pdf or .tex")),
		Description: describe(
			"name= words replace or add axes, and need no file. Ctrl-C loses no finished run, and running again goes on from there.",
			"sweep run rates.yaml",
			"sweep run r=0.5 nu=0.5 n=1e3,1e4,1e5 schedule=minibatch --replicates 16",
			"sweep run lr=0.1,0.01 -- python3 train.py {args}",
		),
		Action: withPlan(func(c *cli.Context, db *sweep.DB, plan sweep.Plan) error {
			names := []string{plan.Name}
			if err := work(c.Context, db, sweep.WorkOptions{Sweeps: names, Workers: c.Int("workers")}); err != nil {
				return err
			}

			return cmp.Or(showOwnReports(c, db, plan.Name), sayWarnings(c.Context, db, names), failures(c.Context, db, names))
		}),
	}
}
