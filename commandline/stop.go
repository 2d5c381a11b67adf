package commandline

import (
	"time"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/store"
)

func stopCommand() *cli.Command {
	return &cli.Command{
		Name: "stop", ArgsUsage: "RUN", Usage: "end one run, and keep what it has reported", Flags: []cli.Flag{dbFlag()},
		Description: describe("Its state becomes stopped, and it enters no mean. `sweep retry` queues it again.", "sweep stop 3fa9c2"),
		Action: withDB(store.Write, func(c *cli.Context, db *store.Store) error {
			run, err := db.Brief(c.Context, c.Args().First())
			// Asking again covers a worker that dies or gives the run back before it has seen the request.
			for first := true; err == nil && (first || run.State == store.Running || run.State == store.Pending); first = false {
				if _, err := db.Recover(c.Context); err != nil {
					return err
				}
				running, stopErr := db.Stop(c.Context, run.RunID)
				if first && stopErr != nil {
					return stopErr
				}
				if running {
					time.Sleep(followEvery)
				}
				run, err = db.Brief(c.Context, run.RunID)
			}
			if err == nil {
				say("run %.10s is %s", run.RunID, run.State)
			}
			return err
		}),
	}
}
