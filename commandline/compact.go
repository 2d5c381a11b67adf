package commandline

import (
	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/sweep"
)

func compactCommand() *cli.Command {
	return &cli.Command{
		Name:  "compact",
		Usage: "drop the project's files that earlier releases stored, and give unused space back",
		Flags: []cli.Flag{dbFlag()},
		Description: describe("No result is touched, and the files' digests stay. It also hides this shell's secrets in stored logs.",
			"sweep compact"),
		Action: withDB(sweep.OpenToWrite, func(c *cli.Context, db *sweep.DB) error {
			before, after, err := db.Compact(c.Context)
			if err == nil {
				say("%s had %s, and now has %s", databaseName(c), humanize.IBytes(uint64(before)), humanize.IBytes(uint64(after)))
			}
			return err
		}),
	}
}
