package commandline

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/reports"
	"github.com/sweep/sweep/sweep"
)

func rerunCommand() *cli.Command {
	return &cli.Command{
		Name:      "rerun",
		ArgsUsage: "RUN",
		Usage:     "run it again in the foreground, and say whether the result repeats",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "spec-dir", Usage: "the `FOLDER` that now holds the spec, if it has moved"},
			dbFlag(),
			formatFlag(),
		},
		Description: describe("It is for debugging, and stores nothing. It uses the code as it is now, and an empty temporary folder.",
			"sweep rerun 3fa9c2"),
		Action: withDB(sweep.OpenToRead, rerun),
	}
}

func rerun(c *cli.Context, db *sweep.DB) error {
	defer finishWhatever()()
	output := &table.PrintableWriter{To: os.Stderr}
	r, err := db.Rerun(c.Context, c.Args().First(), sweep.RerunOptions{SpecDir: c.String("spec-dir"), Output: output, Notice: notify})
	switch {
	case err != nil:
		return err
	case r.State != sweep.Done && r.State != sweep.Diverged:
		say("the stored run is %s, and this one ran to its end", r.State)
	case len(r.Differing) > 0:
		say("the result does not repeat: it differs in %s", value.SomeOf(r.Differing))
	default:
		say("the result repeats")
	}
	return show(c, reports.OfRepetition(r))
}
