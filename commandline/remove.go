package commandline

import (
	"bufio"
	"errors"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/sweep"
)

func removeCommand() *cli.Command {
	return &cli.Command{
		Name:      "remove",
		ArgsUsage: "SWEEP",
		Usage:     "delete a sweep and the runs that no other sweep holds",
		Flags: []cli.Flag{
			dbFlag(),
			&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask", DisableDefaultText: true},
		},
		Description: describe("The files in those runs' folders go too.", "sweep remove rates --yes"),
		Action: withSweep(sweep.OpenToWrite, func(c *cli.Context, db *sweep.DB, name string) error {
			all, err := db.Status(c.Context, name)
			if err != nil {
				return err
			}
			if !c.Bool("yes") {
				say("Delete %s, with its %s and their files, for good? [y/N]", name, value.Count(all[0].Points, "point"))
				answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
				if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
					return errors.New("nothing was deleted; answer y, or give --yes")
				}
			}
			runs, err := db.Remove(c.Context, name, notify)
			if err == nil {
				say("removed %s, and the %s that no other sweep holds", name, value.Count(runs, "run"))
			}

			return err
		}),
	}
}
