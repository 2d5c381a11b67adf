package commandline

import (
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/sweep"
)

func stopCommand() *cli.Command {
	return &cli.Command{
		Name: "stop", ArgsUsage: "RUN", Usage: "end one run, and keep what it has reported", Flags: []cli.Flag{dbFlag()},
		Description: describe("Its state becomes stopped, and it enters no mean. `sweep retry` queues it again.", "sweep stop 3fa9c2"),
		Action: withDB(sweep.OpenToWrite, func(c *cli.Context, db *sweep.DB) error {
			state, err := db.Stop(c.Context, c.Args().First())
			if err == nil {
				say("run %.10s is %s", c.Args().First(), state)
			}
			return err
		}),
	}
}
