package commandline

import (
	"cmp"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/sweep"
)

func submitCommand() *cli.Command {
	return &cli.Command{
		Name:      "submit",
		ArgsUsage: "SWEEP [-- SBATCH-OPTIONS...]",
		Usage:     "send a planned sweep's pending runs to Slurm",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "tasks", Usage: "cut the runs into `COUNT` array tasks", DefaultText: "required"},
			&cli.IntFlag{Name: "at-once", Usage: "let at most `COUNT` tasks of an array run together", DefaultText: "no limit"},
			&cli.BoolFlag{
				Name:               "wait",
				Usage:              "wait for the jobs to end, collect them, and submit the further rounds of a search or a precision",
				DisableDefaultText: true,
			},
			&cli.BoolFlag{Name: "dry-run", Usage: "show the sbatch command and script, and change nothing", DisableDefaultText: true},
			dbFlag(),
		},
		Description: describe(
			"Submitting again sends only what is neither finished nor in a live job. The database's folder must be visible to the nodes.",
			"sweep submit rates --tasks 50 --wait -- --time=2:00:00 --cpus-per-task=8",
		),
		Action: withSweep(sweep.OpenToWrite, submit),
	}
}

func submit(c *cli.Context, db *sweep.DB, name string) error {
	if !c.IsSet("tasks") {
		return usage.Errorf("say with --tasks how many array tasks to cut the runs into")
	}
	options := sweep.SubmitOptions{
		Sweep: name, Tasks: c.Int("tasks"), AtOnce: c.Int("at-once"), Sbatch: c.Args().Tail(), Wait: c.Bool("wait"),
		Notice: notify, Sending: finishWhatever, Submitted: func(id string) { fmt.Println(id) },
	}
	if c.Bool("dry-run") {
		preview, err := db.PreviewSubmit(c.Context, options)
		fmt.Print(preview)
		return err
	}
	if err := db.Submit(c.Context, options); err != nil || !options.Wait {
		return err
	}
	return cmp.Or(sayWarnings(c.Context, db, []string{name}), failures(c.Context, db, []string{name}))
}
