package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/plan/feedback"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/internal/work/slurm"
)

// SubmitOptions are the flags of `sweep submit`.
type SubmitOptions struct {
	Sweep  string
	Tasks  int
	AtOnce int      // the most tasks of an array that run together; 0 for no limit
	Sbatch []string // further options for it
	// Wait waits for the jobs, collects them, and submits the further rounds of a search or a precision.
	Wait bool

	Notice Notice
	// These may be nil. Sending is called before jobs are sent, and its result afterwards: an exit between the two could lose one.
	Sending   func() (sent func())
	Submitted func(slurmID string)
}

// A submitter sends one sweep.
type submitter struct {
	SubmitOptions
	db         *DB
	sweep      store.Sweep
	submission slurm.Submission
}

func (db *DB) newSubmitter(ctx context.Context, o SubmitOptions) (s submitter, err error) {
	s = submitter{SubmitOptions: o, db: db}
	if s.sweep, err = db.store().Sweep(ctx, o.Sweep); err != nil {
		return s, err
	}
	// Each round of a search, or of a precision, follows from the results of the last.
	loop := feedback.Loop{Sweeps: []string{s.sweep.Name}, Notice: o.Notice.tell, Projects: db.locator("").projects}
	s.submission = slurm.Submission{Tasks: o.Tasks, AtOnce: o.AtOnce, Args: o.Sbatch, Notice: o.Notice.tell}
	s.submission.Resources = s.sweep.Settings.Resources
	s.submission.Prepare = func() error {
		sweep, err := db.store().Sweep(ctx, s.sweep.Name)
		if err != nil {
			return err
		}
		return db.prepare(ctx, sweep, db.locator(""), o.Notice)
	}
	s.submission.Extend = func() error {
		_, err := loop.CatchUp(ctx, db.store())
		return err
	}
	return s, s.submission.Check()
}

// Submit sends to Slurm the runs of a sweep that are neither finished nor in a live job.
// The jobs start a copy of this executable, which must therefore call commandline.Main.
// The stages that the sweep follows are sent before it.
func (db *DB) Submit(ctx context.Context, o SubmitOptions) error {
	stages, err := db.Stages(ctx, o.Sweep)
	for i := 0; i < len(stages) && err == nil; i++ {
		o.Sweep = stages[i]
		err = db.submitStage(ctx, o)
	}
	if o.Wait && ctx.Err() == nil {
		db.announce(ctx, stages, err, o.Notice)
	}
	return err
}

func (db *DB) submitStage(ctx context.Context, o SubmitOptions) error {
	s, err := db.newSubmitter(ctx, o)
	if err != nil {
		return err
	}
	if err := db.store().SetCancelled(ctx, s.sweep, false); err != nil {
		return err
	}
	if o.Wait {
		return s.sendAllRounds(ctx)
	}
	return s.sendRound(ctx)
}

// PreviewSubmit returns the sbatch command and the script that Submit would use, and changes nothing.
func (db *DB) PreviewSubmit(ctx context.Context, o SubmitOptions) (preview string, err error) {
	stages, err := db.Stages(ctx, o.Sweep)
	for i := 0; i < len(stages) && err == nil && preview == ""; i++ {
		o.Sweep = stages[i]
		preview, err = db.previewStage(ctx, o)
	}
	return preview, err
}

func (db *DB) previewStage(ctx context.Context, o SubmitOptions) (string, error) {
	s, err := db.newSubmitter(ctx, o)
	if err != nil {
		return "", err
	}
	all, err := db.Status(ctx, s.sweep.Name)
	if err != nil || len(all) == 0 {
		return "", err
	}
	runs := all[0].Pending - all[0].Submitted
	o.Notice.say("would send %s in %s", value.Count(runs, "run"), value.Count(min(runs, int64(o.Tasks)), "task"))
	if all[0].Submitted > 0 {
		o.Notice.say("collecting the %s on Slurm may add to these; `sweep collect` does that first", value.Count(all[0].Submitted, "run"))
	}
	if runs == 0 {
		return "", nil
	}
	return s.submission.DryRun(db.store(), runs), nil
}

// sendAllRounds sends and collects until the sweep is finished, or until a round leaves runs or gains none.
func (s submitter) sendAllRounds(ctx context.Context) error {
	name := s.sweep.Name
	for finished := int64(-1); ; {
		if err := s.sendRound(ctx); err != nil {
			return err
		}
		collection, err := s.db.collect(ctx, name, true, s.Notice)
		if err != nil {
			return err
		}
		if err := s.submission.Extend(); err != nil {
			return err
		}
		all, err := s.db.store().Status(ctx, name)
		switch {
		case err != nil || len(all) == 0:
			return err
		case all[0].Cancelled:
			return fmt.Errorf("%s was cancelled", name)
		case all[0].Pending+all[0].Running == 0:
			return nil
		case collection.Released > 0 || all[0].Finished() == finished:
			return fmt.Errorf("the jobs ended before %s was finished", name)
		}
		finished = all[0].Finished()
	}
}

func (s submitter) sendRound(ctx context.Context) error {
	if s.Sending != nil {
		defer s.Sending()()
	}
	collection, jobs, err := s.submission.Submit(ctx, s.db.store(), s.sweep)
	if collection.Results+collection.Released > 0 {
		s.Notice.collected(collection)
	}
	for _, job := range jobs {
		var runs int64
		for _, count := range job.Open {
			runs += count
		}
		s.Notice.say("submitted job %s: %s in %s, with logs in %s",
			job.SlurmID, value.Count(runs, "run"), value.Count(len(job.Open), "task"), slurm.Logs(job))
		if s.Submitted != nil {
			s.Submitted(job.SlurmID)
		}
	}
	if err != nil {
		return err
	}
	if len(jobs) == 0 {
		s.Notice.say("nothing to submit: every run of %s is finished or being worked on", s.sweep.Name)
		return nil
	}
	return nil
}

// Collect merges what the Slurm jobs of a sweep, or with no name of all, have finished. With wait, it first waits for their end.
// It plans the next round of each sweep that has one, so that it does not look finished, and returns those whose jobs it saw.
func (db *DB) Collect(ctx context.Context, name string, wait bool, notice Notice) (sweeps []string, err error) {
	if name != "" {
		if _, err := db.Find(ctx, name); err != nil {
			return nil, err
		}
		sweeps = []string{name}
	}
	collection, err := db.collect(ctx, name, wait, notice)
	if err != nil {
		return nil, err
	}
	sweeps = slices.Compact(slices.Sorted(slices.Values(append(sweeps, collection.Sweeps...))))
	if sweeps, err = db.withFollowers(ctx, sweeps); err != nil {
		return nil, err
	}
	for _, name := range sweeps {
		loop := feedback.Loop{Sweeps: []string{name}, Notice: notice.tell, Projects: db.locator("").projects}
		switch added, err := loop.CatchUp(ctx, db.store()); {
		case usage.Is(err):
			notice.say("warning: %v", err)
		case err != nil:
			return nil, err
		case added:
			notice.say("%s has another round; `sweep submit` sends its pending runs", name)
		}
	}
	var fault error
	if collection.Released > 0 && collection.Live == 0 {
		fault = errors.New("the jobs ended early")
	}
	db.announce(ctx, sweeps, fault, notice)
	return sweeps, nil
}

func (db *DB) collect(ctx context.Context, name string, wait bool, notice Notice) (slurm.Collection, error) {
	if wait {
		if err := slurm.Wait(ctx, db.store(), name, notice.tell); err != nil {
			notice.say("the jobs go on; `sweep collect` fetches their results, and `sweep cancel` ends them")
			return slurm.Collection{}, err
		}
	}
	collection, err := slurm.Collect(ctx, db.store(), name)
	if err == nil || collection.Results > 0 {
		notice.collected(collection)
	}
	return collection, err
}

func (n Notice) collected(c slurm.Collection) {
	n.say("collected %s; %s still queued or running", value.Count(c.Results, "result"), value.Count(c.Live, "task"))
	if c.Released > 0 {
		n.say("tasks ended with %s left, now pending again; their logs are in %s",
			value.Count(c.Released, "run"), strings.Join(c.LogDirs, ", "))
	}
	n.conflicts(c.Merger)
}

// RunTask is the life of one Slurm task: it lends work a local copy of a shard, with the cores that the task has,
// and publishes the results as they come.
func RunTask(ctx context.Context, shard string, work func(db *DB, cores int) error, notice Notice) error {
	return slurm.RunTask(ctx, shard, func(local *store.Store) error {
		return work(&DB{local.Handle()}, min(slurm.Cores(), MaxWorkers))
	}, notice.tell)
}
