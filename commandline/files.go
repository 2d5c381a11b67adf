package commandline

import (
	"math"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/store"
)

func filesCommand() *cli.Command {
	return &cli.Command{
		Name: "files", ArgsUsage: "RUN", Usage: "list the files that a run wrote into its folder", Flags: []cli.Flag{dbFlag(), formatFlag()},
		Description: describe("A program finds that folder in {run_dir} and in SWEEP_RUN_DIR.", "sweep files 3fa9c2"),
		Action: withDB(store.Read, func(c *cli.Context, db *store.Store) error {
			run, err := db.Brief(c.Context, c.Args().First())
			if err != nil {
				return err
			}
			files := report.Files(db, run.RunID, math.MaxInt)
			if len(files.Rows) == 0 && !forPrograms(c) {
				say("run %.10s has no files in %s", run.RunID, db.Folder(run.RunID))
				return nil
			}
			return show(c, files)
		}),
	}
}
