package commandline

import (
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/sweep"
)

func retryCommand() *cli.Command {
	return &cli.Command{
		Name: "retry", ArgsUsage: "SWEEP", Usage: "queue a sweep's failed and stopped runs again", Flags: []cli.Flag{dbFlag()},
		Description: describe("Their earlier attempts and logs are kept. A diverged run is a result, and is not retried.",
			"sweep retry rates && sweep resume"),
		Action: withSweep(sweep.OpenToWrite, func(c *cli.Context, db *sweep.DB, name string) error {
			runs, err := db.Retry(c.Context, name)
			if err == nil && runs == 0 {
				say("%s has no failed run", name)
			} else if err == nil {
				say("%s: queued %s again; `sweep resume` runs them", name, value.Count(runs, "failed run"))
			}
			return err
		}),
	}
}
