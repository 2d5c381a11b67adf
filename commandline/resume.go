package commandline

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/sweep"
)

func resumeCommand() *cli.Command {
	return &cli.Command{
		Name:      "resume",
		ArgsUsage: "[SWEEP...]",
		Usage:     "work off the queue, for every sweep by default",
		Flags: []cli.Flag{dbFlag(), workersFlag(), acceptFlag(),
			&cli.StringFlag{Name: "spec-dir", Usage: "the `FOLDER` that now holds the spec's input files, if they have moved"}},
		Description: describe(
			"It needs no spec file, takes back the runs of dead workers at once, and may run beside other sweep processes.",
			"sweep resume",
			"sweep resume rates --workers 4",
		),
		Action: withDB(sweep.OpenToWrite, func(c *cli.Context, db *sweep.DB) error {
			names, err := namedSweeps(c, db)
			if err != nil {
				return err
			}
			before, err := db.Status(c.Context, names...)
			if err != nil {
				return err
			}
			for _, s := range before {
				if !c.Bool("accept-changes") || !c.Args().Present() && (s.Pending+s.Running == 0 || s.Cancelled) {
					continue
				}
				accepted, err := db.CheckCode(c.Context, s.Name, c.String("spec-dir"), true)
				if err != nil {
					return err
				}
				sayCode(sweep.Plan{Accepted: accepted})
			}
			if err := work(
				c.Context,
				db,
				sweep.WorkOptions{Sweeps: names, Workers: c.Int("workers"), SpecDir: c.String("spec-dir")},
			); err != nil {
				return err
			}
			say("`sweep report` prints the results")
			// Failures in a sweep that was already over, and was not asked for, are old news.
			for _, s := range before {
				if !c.Args().Present() && s.Pending+s.Running > 0 && !s.Cancelled {
					names = append(names, s.Name)
				}
			}
			return cmp.Or(sayWarnings(c.Context, db, names), failures(c.Context, db, names))
		}),
	}
}
