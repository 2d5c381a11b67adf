package commandline

import (
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/reports"
	"github.com/sweep/sweep/sweep"
)

func filesCommand() *cli.Command {
	return &cli.Command{
		Name: "files", ArgsUsage: "RUN", Usage: "list the files that a run wrote into its folder",
		Flags:       []cli.Flag{dbFlag(), formatFlag()},
		Description: describe("A program finds that folder in {run_dir} and in SWEEP_RUN_DIR.", "sweep files 3fa9c2"),
		Action: withDB(sweep.OpenToRead, func(c *cli.Context, db *sweep.DB) error {
			files, folder, err := reports.Files(c.Context, db, c.Args().First())
			if err != nil {
				return err
			}
			if len(files.Rows) == 0 && !forPrograms(c) {
				say("run %.10s has no files in %s", filepath.Base(folder), folder)
				return nil
			}
			return show(c, files)
		}),
	}
}
