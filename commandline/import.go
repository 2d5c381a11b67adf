package commandline

import (
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/formats/importer"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/value"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name: "import", ArgsUsage: "FILE", Usage: "bring in results from a table, or from Optuna or MLflow",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "name", Usage: "the sweep's `NAME` (default: that of the file, the study or the experiment)"},
			&cli.StringSliceFlag{Name: "metrics", Usage: "the `COLUMNS` that are metrics; the others are parameters"},
			&cli.StringSliceFlag{Name: "rename", Usage: "rename a column, as `OLD=NEW`; may be repeated"},
			&cli.StringSliceFlag{Name: "derive", Usage: "add a column, as `NAME=EXPRESSION`; may be repeated"},
			&cli.StringSliceFlag{Name: "ignore", Usage: "leave out these `COLUMNS`; may be repeated"},
		}, append(layoutFlags(), dbFlag())...),
		Description: describe("FILE is CSV, JSON Lines or Parquet, the SQLite store of Optuna or MLflow, or an mlruns folder. All is imported or nothing, and repeating it adds nothing.",
			"sweep import runs.csv --name scaling --metrics loss --rename 'Model Size=N' --derive 'D=C/(6*N)'", "sweep import optuna.db"),
		Action: importRuns,
	}
}

func importRuns(c *cli.Context) (err error) {
	o := importer.Options{Path: c.Args().First(), Name: c.String("name"), Rename: c.StringSlice("rename"), Derive: c.StringSlice("derive")}
	if o.Metrics, err = listFlag(c, "metrics"); err != nil {
		return err
	}
	if o.Ignore, err = listFlag(c, "ignore"); err != nil {
		return err
	}
	if o.Layout, err = layoutOf(c); err != nil {
		return err
	}
	// A bad source must not leave a new, empty database behind.
	if _, err := os.Stat(databaseName(c)); err != nil {
		if _, err := importer.Read(c.Context, o, func(store.Incoming) error { return nil }); err != nil {
			return err
		}
	}
	return withDB(store.Create, func(c *cli.Context, db *store.Store) error {
		provenance := store.NewProvenance(c.Context, filepath.Dir(o.Path), o.Words())
		provenance.SpecPath, _ = filepath.Abs(o.Path)
		var notes []string
		all, err := db.Import(c.Context, provenance, func(add func(store.Incoming) error) (err error) {
			notes, err = importer.Read(c.Context, o, add)
			return err
		})
		if err != nil {
			return err
		}
		for _, sweep := range all {
			say("%s: %s, %s new", sweep.Sweep, value.Count(sweep.Runs, "run"), humanize.Comma(sweep.New))
			if sweep.Left > 0 {
				say("  %s from an earlier import of this file left the sweep, and stay stored", value.Count(sweep.Left, "run"))
			}
			if sweep.Others != nil {
				say("  the sweep keeps its runs from %s", value.SomeOf(sweep.Others))
			}
			if sweep.Shared > 0 {
				say("  note: it had %s of this file already, alike in every cell, and counts each once; a column run_id tells runs apart", value.Count(sweep.Shared, "row"))
			}
		}
		for _, note := range notes {
			say("  note: %s", note)
		}
		return nil
	})(c)
}
