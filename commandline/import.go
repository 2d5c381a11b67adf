package commandline

import (
	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/sweep"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		ArgsUsage: "FILE",
		Usage:     "bring in results from a table, or from Optuna, MLflow, TensorBoard or W&B",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "name", Usage: "the sweep's `NAME` (default: that of the file, the study or the experiment)"},
			&cli.StringSliceFlag{Name: "metrics", Usage: "the `COLUMNS` that are metrics, such as 'train/*'; the others are parameters"},
			&cli.StringSliceFlag{Name: "rename", Usage: "rename a column, as `OLD=NEW`; may be repeated"},
			&cli.StringSliceFlag{Name: "derive", Usage: "add a column, as `NAME=EXPRESSION`; may be repeated"},
			&cli.StringSliceFlag{Name: "ignore", Usage: "leave out these `COLUMNS`; may be repeated"},
		}, append(layoutFlags(), dbFlag())...),
		Description: describe(
			"FILE is CSV, JSON Lines, Parquet or xlsx, a trainer_state.json, or the file or folder that one of those tools wrote. "+
				"All is imported or nothing, and repeating it adds nothing.",
			"sweep import runs.csv --name scaling --metrics loss --rename 'Model Size=N' --derive 'D=C/(6*N)'",
			"sweep import optuna.db",
		),
		Action: withNewDB(importRuns),
	}
}

func importRuns(c *cli.Context, db *sweep.DB) error {
	all, notes, err := db.Import(c.Context, sweep.ImportOptions{
		Path: c.Args().First(), Name: c.String("name"), Metrics: listFlag(c, "metrics"), Ignore: listFlag(c, "ignore"),
		Rename: c.StringSlice("rename"), Derive: c.StringSlice("derive"), Layout: layoutOf(c),
	})
	if err != nil {
		return err
	}
	for _, imported := range all {
		say("%s: %s, %s new", imported.Sweep, value.Count(imported.Runs, "run"), humanize.Comma(imported.New))
		if imported.Left > 0 {
			say("  %s from an earlier import of this file left the sweep, and stay stored", value.Count(imported.Left, "run"))
		}
		if imported.Others != nil {
			say("  the sweep keeps its runs from %s", value.SomeOf(imported.Others))
		}
		if imported.Shared > 0 {
			say("  it had %s of this source already, from a copy or under another name", value.Count(imported.Shared, "run"))
		}
	}
	for _, note := range notes {
		say("  note: %s", note)
	}
	return nil
}
