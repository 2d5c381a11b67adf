package commandline

import (
	"bufio"
	"errors"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
)

func removeCommand() *cli.Command {
	return &cli.Command{
		Name: "remove", ArgsUsage: "SWEEP", Usage: "delete a sweep and the runs that no other sweep holds",
		Flags:       []cli.Flag{dbFlag(), &cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask", DisableDefaultText: true}},
		Description: describe("The files in those runs' folders go too.", "sweep remove rates --yes"),
		Action: withSweep(store.Write, func(c *cli.Context, db *store.Store, sweep store.Sweep) error {
			if !c.Bool("yes") {
				say("Delete %s, with its %s and their files, for good? [y/N]", sweep.Name, value.Count(sweep.Points, "point"))
				answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
				if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
					return errors.New("nothing was deleted; answer y, or give --yes")
				}
			}
			runs, err := db.Remove(c.Context, sweep)
			if err == nil {
				say("removed %s, and the %s that no other sweep holds", sweep.Name, value.Count(runs, "run"))
			}
			if _, missing := os.Stat(db.Beside("runs")); err == nil && missing == nil && db.FolderSharer() != "" {
				say("note: their files stay, since %s has the same folder of runs", db.FolderSharer())
			}
			return err
		}),
	}
}
