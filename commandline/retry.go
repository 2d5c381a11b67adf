package commandline

import (
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
)

func retryCommand() *cli.Command {
	return &cli.Command{
		Name: "retry", ArgsUsage: "SWEEP", Usage: "queue a sweep's failed and stopped runs again", Flags: []cli.Flag{dbFlag()},
		Description: describe("Their earlier attempts and logs are kept. A diverged run is a result, and is not retried.", "sweep retry rates && sweep resume"),
		Action: withSweep(store.Write, func(c *cli.Context, db *store.Store, sweep store.Sweep) error {
			runs, err := db.Retry(c.Context, sweep)
			if err == nil && runs == 0 {
				say("%s has no failed run", sweep.Name)
			} else if err == nil {
				say("%s: queued %s again; `sweep resume` runs them", sweep.Name, value.Count(runs, "failed run"))
			}
			return err
		}),
	}
}
