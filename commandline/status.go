package commandline

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/reports"
	"github.com/sweep/sweep/sweep"
)

func statusCommand() *cli.Command {
	return &cli.Command{
		Name:      "status",
		ArgsUsage: "[SWEEP...]",
		Usage:     "count each sweep's runs by state, with the time left and any Slurm jobs",
		Flags: []cli.Flag{
			dbFlag(),
			formatFlag(),
			&cli.BoolFlag{Name: "watch", Usage: "keep printing until nothing is left to run", DisableDefaultText: true},
		},
		Description: describe(
			"The time left comes from the measured times of finished runs, for the workers now at it, or else for the last one.",
			"sweep status",
			"sweep status rates --watch",
		),
		Action: withDB(sweep.OpenToRead, status),
	}
}

func status(c *cli.Context, db *sweep.DB) error {
	names, err := namedSweeps(c, db)
	if err != nil {
		return err
	}
	for {
		start := time.Now()
		all, err := db.Status(c.Context, names...)
		if err != nil {
			return err
		}
		t, err := reports.Status(c.Context, db, names...)
		if err != nil {
			return err
		}
		if c.Bool("watch") && isTerminal(os.Stdout) {
			fmt.Print("\x1b[H\x1b[2J")
		}
		unfinished := slices.ContainsFunc(all, func(s sweep.Status) bool { return s.Running > 0 || s.Pending > 0 && !s.Cancelled })
		if err := show(c, t); err != nil || !c.Bool("watch") || !unfinished {
			return err
		}
		pause := max(time.Second, 10*time.Since(start))
		if slices.ContainsFunc(all, func(s sweep.Status) bool { return s.Submitted > 0 }) {
			pause += 10 * time.Second // a controller serves many users
		}
		select {
		case <-c.Done():
			return nil
		case <-time.After(pause):
		}
	}
}
