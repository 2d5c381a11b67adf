package commandline

import (
	"cmp"
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/plan/feedback"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/internal/work/schedule"
	"github.com/sweep/sweep/internal/work/slurm"
)

func submitCommand() *cli.Command {
	return &cli.Command{
		Name: "submit", ArgsUsage: "SWEEP [-- SBATCH-OPTIONS...]", Usage: "send a planned sweep's pending runs to Slurm",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "tasks", Usage: "cut the runs into `COUNT` array tasks", DefaultText: "required"},
			&cli.IntFlag{Name: "at-once", Usage: "let at most `COUNT` tasks of an array run together", DefaultText: "no limit"},
			&cli.BoolFlag{Name: "wait", Usage: "wait for the jobs to end, collect them, and submit the further rounds of a search or a precision", DisableDefaultText: true},
			&cli.BoolFlag{Name: "dry-run", Usage: "show the sbatch command and script, and change nothing", DisableDefaultText: true},
			dbFlag(),
		},
		Description: describe("Submitting again sends only what is neither finished nor in a live job. The database's folder must be visible to the nodes.",
			"sweep submit rates --tasks 50 --wait -- --time=2:00:00 --cpus-per-task=8"),
		Action: withSweep(store.Write, submit),
	}
}

func submit(c *cli.Context, db *store.Store, sweep store.Sweep) error {
	submission := slurm.Submission{Tasks: c.Int("tasks"), AtOnce: c.Int("at-once"), Args: c.Args().Tail(), Notice: notify}
	if !c.IsSet("tasks") {
		return usage.Errorf("say with --tasks how many array tasks to cut the runs into")
	} else if err := submission.Check(); err != nil {
		return err
	}
	if c.Bool("dry-run") {
		return previewSubmission(c, db, sweep, submission)
	}
	if err := db.SetCancelled(c.Context, sweep, false); err != nil {
		return err
	}
	// Each round of a search, or of a precision, follows from the results of the last.
	loop := feedback.Loop{Sweeps: []string{sweep.Name}, Notice: notify}
	submission.Extend = func() error {
		_, err := loop.CatchUp(c.Context, db)
		return err
	}
	if !c.Bool("wait") {
		return submitRound(c, db, sweep, submission)
	}
	if err := submitAllRounds(c, db, sweep, submission); err != nil {
		return err
	}
	return cmp.Or(sayDoubts(c.Context, db, loop.Sweeps), failures(c.Context, db, loop.Sweeps))
}

// submitAllRounds sends and collects until the sweep is finished, or until a round leaves runs or gains none.
func submitAllRounds(c *cli.Context, db *store.Store, sweep store.Sweep, submission slurm.Submission) error {
	for finished := int64(-1); ; {
		if err := submitRound(c, db, sweep, submission); err != nil {
			return err
		}
		collection, err := collect(c, db, sweep.Name)
		if err != nil {
			return err
		}
		if err := submission.Extend(); err != nil {
			return err
		}
		all, err := db.Status(c.Context, sweep.Name)
		switch {
		case err != nil || len(all) == 0:
			return err
		case all[0].Cancelled:
			return fmt.Errorf("%s was cancelled", sweep.Name)
		case all[0].Pending+all[0].Running == 0:
			return nil
		case collection.Released > 0 || all[0].Finished() == finished:
			return fmt.Errorf("the jobs ended before %s was finished", sweep.Name)
		}
		finished = all[0].Finished()
	}
}

// warnOfEdits saves the wait for tasks that would refuse their runs.
func warnOfEdits(ctx context.Context, db *store.Store, sweep store.Sweep) error {
	samples, err := db.Setups(ctx, sweep)
	for _, sample := range samples {
		if err := schedule.CheckInputs(sample.Setup, sample.Setup.Dir, sweep.Settings.Accepted); err != nil {
			say("warning: tasks refuse the runs whose input is not as planned: %v", err)
			break
		}
	}
	return err
}

func submitRound(c *cli.Context, db *store.Store, sweep store.Sweep, submission slurm.Submission) error {
	done := finishWhatever()
	collection, jobs, err := submission.Submit(c.Context, db, sweep)
	done()
	if collection.Results+collection.Released > 0 {
		sayCollected(collection)
	}
	for _, job := range jobs {
		var runs int64
		for _, count := range job.Open {
			runs += count
		}
		say("submitted job %s: %s in %s, with logs in %s", job.SlurmID, value.Count(runs, "run"), value.Count(len(job.Open), "task"), slurm.Logs(job))
		fmt.Println(job.SlurmID)
	}
	if err == nil && len(jobs) == 0 {
		say("nothing to submit: every run of %s is finished or being worked on", sweep.Name)
	} else if err == nil {
		err = warnOfEdits(c.Context, db, sweep)
	}
	return err
}

func previewSubmission(c *cli.Context, db *store.Store, sweep store.Sweep, submission slurm.Submission) error {
	all, err := db.Status(c.Context, sweep.Name)
	for _, s := range all {
		runs := s.Pending - s.Submitted
		say("would send %s in %s", value.Count(runs, "run"), value.Count(min(runs, int64(submission.Tasks)), "task"))
		if s.Submitted > 0 {
			say("collecting the %s on Slurm may add to these; `sweep collect` does that first", value.Count(s.Submitted, "run"))
		}
		if runs > 0 {
			fmt.Print(submission.DryRun(db, runs))
		}
	}
	return err
}
