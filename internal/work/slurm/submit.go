package slurm

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/atomicfile"
	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/system/executable"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/work/execute"
)

// A Submission says how to send a sweep.
type Submission struct {
	Tasks  int
	AtOnce int      // the most tasks of an array that run together; 0 for no limit
	Args   []string // for sbatch
	Notice func(string)
	// Extend is called between collecting and sending, to plan what follows from the results.
	Extend func() error
	// Prepare is called after it, and says why the sweep cannot go on.
	Prepare func() error

	Resources settings.Resources // of each run
}

func scriptPath(dir string) string          { return filepath.Join(dir, "job.sh") }
func programPath(dir string) string         { return filepath.Join(dir, "sweep") }
func shardPath(dir string, task int) string { return filepath.Join(dir, strconv.Itoa(task)+".db") }

// busyPath names a file that stands from a task's start to its last snapshot, and so outlasts only a task that died.
func busyPath(shard string) string { return shard + "-busy" }

var jobID = regexp.MustCompile(`(?m)^\d+(;\S+)?$`)

// Check refuses a submission that could not work.
func (s Submission) Check() error {
	if s.Tasks < 1 || s.Tasks > store.MaxShards {
		return usage.Errorf("--tasks is %d, but must lie in [1, %d]", s.Tasks, store.MaxShards)
	}
	return checkOptions(s.Args)
}

// script replaces itself with the worker, so that Slurm's signals reach that.
func script(db *store.Store, dir string) string {
	return fmt.Sprintf("#!/bin/sh\nexec %s task --files %s %s/\"$SLURM_ARRAY_TASK_ID\".db\n", shellescape.Quote(programPath(dir)),
		shellescape.Quote(db.Beside("runs")), shellescape.Quote(dir))
}

// sbatchArgs puts the user's options after ours, so that theirs win.
func (s Submission) sbatchArgs(dir string, tasks int) []string {
	array := fmt.Sprintf("--array=0-%d", tasks-1)
	if s.AtOnce > 0 {
		array += "%" + strconv.Itoa(s.AtOnce)
	}
	log := filepath.Join(strings.ReplaceAll(dir, "%", "%%"), "%a.log")
	if strings.Contains(dir, `\`) {
		log = os.DevNull // Slurm cannot be told such a name, and would fail the job
	}
	args := []string{"--parsable", "--job-name=sweep", array, "--output=" + log, "--open-mode=append"}
	return slices.Concat(args, resourceOptions(s.Resources, s.Args), s.Args, []string{scriptPath(dir)})
}

// DryRun returns the command and the script that would send so many runs.
func (s Submission) DryRun(db *store.Store, runs int64) string {
	dir := filepath.Join(db.Beside("jobs"), "NEW")
	command := "sbatch"
	for _, arg := range s.sbatchArgs(dir, int(min(int64(s.Tasks), runs))) {
		command += " " + shellescape.Quote(arg)
	}
	return command + "\n\n" + script(db, dir)
}

// Submit collects what earlier jobs have left, and sends the runs that are then neither finished nor in a live job.
func (s Submission) Submit(ctx context.Context, db *store.Store, sweep store.Sweep) (c Collection, sent []store.Job, err error) {
	unlock, err := db.Lock(ctx, lockName)
	if err != nil {
		return c, nil, err
	}
	defer unlock()
	perJob, err := maxArraySize(ctx)
	if err != nil {
		return c, nil, err
	}
	if c, err = collect(ctx, db, sweep.Name); err != nil {
		return c, nil, err
	}
	if _, err := db.Recover(ctx); err != nil {
		return c, nil, err
	}
	if err := s.Extend(); err != nil {
		return c, nil, err
	}
	if err := cmp.Or(s.Prepare(), db.MakeFolder("jobs")); err != nil {
		return c, nil, err
	}
	if sweep.Settings.External() {
		if err := db.MakeFolder("runs"); err != nil {
			return c, nil, err
		}
	}
	stem := filepath.Join(db.Beside("jobs"), time.Now().UTC().Format("20060102-150405-")+strings.ToLower(rand.Text()[:4]))
	jobs, err := db.Submit(ctx, sweep, store.Submission{
		Tasks:      s.Tasks,
		TasksInJob: perJob,
		Owner:      strconv.Itoa(os.Getuid()),
		Bundle:     execute.Bundle,
		JobDir:     func(job int) string { return stem + strconv.Itoa(job) },
		ShardPath:  shardPath,
	})
	lasting := context.WithoutCancel(ctx) // a job is either recorded or undone
	for _, job := range jobs {
		err = cmp.Or(err, context.Cause(ctx))
		if err == nil {
			err = s.prepare(db, job)
		}
		if err != nil {
			err = errors.Join(err, undo(lasting, db, job))
			continue
		}
		if job.SlurmID, err = s.send(lasting, db, job); err == nil {
			sent = append(sent, job)
			err = db.SetSlurmID(lasting, job)
		}
	}
	return c, sent, err
}

// undo takes back a job that Slurm does not have.
func undo(ctx context.Context, db *store.Store, job store.Job) error {
	_, err := db.Release(ctx, job, nil, nil, true)
	return errors.Join(err, os.RemoveAll(job.Dir))
}

// prepare gives the job its own copy of this program, so that an upgrade or `go run` cannot take it away.
func (s Submission) prepare(db *store.Store, job store.Job) error {
	self, err := executable.Path()
	if err != nil {
		return err
	}
	// Our messages go to stderr, which follows --output unless it has a file of its own.
	if logs := cmp.Or(lastValue(s.Args, 'e', "error"), os.Getenv("SBATCH_ERROR"), lastValue(s.Args, 'o', "output")); logs != "" {
		workDir, _ := filepath.Abs(lastValue(s.Args, 'D', "chdir"))
		err = os.WriteFile(logsNotePath(job.Dir), []byte(digest.Path(workDir, logs)), 0o666)
	}
	return errors.Join(err, atomicfile.Copy(programPath(job.Dir), self, 0o777),
		os.WriteFile(scriptPath(job.Dir), []byte(script(db, job.Dir)), 0o666))
}

// logsNotePath names a file that says where the logs go, if the user chose that.
func logsNotePath(dir string) string { return filepath.Join(dir, "logs-are-in") }

// Logs returns the folder, or the pattern of names, of a job's logs.
func Logs(job store.Job) string {
	chosen, _ := os.ReadFile(logsNotePath(job.Dir))
	return cmp.Or(string(chosen), job.Dir)
}

// send calls sbatch. Neither its failure nor its silence means that there is no job, so then the controller is asked.
func (s Submission) send(ctx context.Context, db *store.Store, job store.Job) (slurmID string, err error) {
	out, warnings, err := call(ctx, "sbatch", s.sbatchArgs(job.Dir, len(job.Open))...)
	slurmID = jobID.FindString(out)
	if slurmID == "" {
		err = cmp.Or(err, fmt.Errorf("sbatch gave no job id, but said %q", out+warnings))
		if cluster := cmp.Or(lastValue(s.Args, 'M', "clusters"), os.Getenv("SBATCH_CLUSTERS")); cluster != "" {
			job.SlurmID = ";" + cluster
		}
		known, askErr := ask(ctx, []store.Job{job})
		logs, _ := filepath.Glob(filepath.Join(job.Dir, "*.log"))
		switch {
		case askErr != nil || logs != nil && known[0].SlurmID == job.SlurmID:
			return "", errors.Join(fmt.Errorf("%w; the job may exist all the same, so it is kept until `sweep collect` can tell", err),
				db.SetSlurmID(ctx, job))
		case known[0].SlurmID == job.SlurmID:
			return "", errors.Join(err, undo(ctx, db, job))
		}
		slurmID = known[0].SlurmID
	}
	if warnings != "" {
		s.Notice(warnings)
	}
	return slurmID, nil
}
