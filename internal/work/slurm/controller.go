// Package slurm runs a sweep's pending runs as job arrays, with a shard for each task.
//
// No two hosts share a live database. A task copies its shard to local disk, works there, and
// replaces the shard with snapshots, by rename. Collecting merges whatever the shards hold.
package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sweep/sweep/internal/store"
)

// The user's defaults would hide jobs from squeue and scancel, or make sbatch wait for the job's end.
var droppedVariable = regexp.MustCompile(`^(SQUEUE_|SCANCEL_|SBATCH_(WAIT|ARRAY_INX)=)`)

// call runs one of Slurm's commands. It returns the output even if the command failed.
func call(ctx context.Context, name string, args ...string) (out, warnings string, err error) {
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), droppedVariable.MatchString)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	err = cmd.Run()
	out = stdout.String()
	warnings = strings.TrimSpace(stderr.String())
	_, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case err != nil && ctx.Err() != nil:
		err = context.Cause(ctx)
	case failed:
		err = fmt.Errorf("%s failed: %s", name, cmp.Or(warnings, strings.TrimSpace(out), err.Error()))
	case err != nil:
		err = fmt.Errorf("cannot run %s; is this a Slurm login node? %w", name, err)
	}
	return out, warnings, err
}

var (
	arraySizeSetting  = regexp.MustCompile(`(?m)^MaxArraySize\s*=\s*(\d+)`)
	arrayTasksSetting = regexp.MustCompile(`(?mi)^SchedulerParameters\s*=.*\bmax_array_tasks=(\d+)`)
	privateJobs       = regexp.MustCompile(`(?m)^PrivateData\s*=.*\bjobs\b`)
)

// maxArraySize returns how many tasks an array may have if its indices start at 0.
func maxArraySize(ctx context.Context) (int, error) {
	config, _, err := call(ctx, "scontrol", "show", "config")
	if err != nil {
		return 0, err
	}
	size := 0
	if match := arraySizeSetting.FindStringSubmatch(config); match != nil {
		size, _ = strconv.Atoi(match[1])
	}
	if match := arrayTasksSetting.FindStringSubmatch(config); match != nil {
		tasks, _ := strconv.Atoi(match[1])
		size = min(size, tasks)
	}
	if size == 0 {
		return 0, errors.New("this cluster has job arrays turned off; use `sweep shard`, and submit each shard yourself")
	}
	return size, nil
}

// errHidden means that waiting will not make a job's state known.
var errHidden = errors.New("this cluster hides each user's jobs from others")

// checkVisible fails if squeue's silence about a job does not mean that it has ended.
func checkVisible(ctx context.Context, job store.Job, clusterOptions []string) error {
	if job.Owner == strconv.Itoa(os.Getuid()) || os.Getuid() == 0 {
		return nil
	}
	config, _, err := call(ctx, "scontrol", append(clusterOptions, "show", "config")...)
	if err == nil && privateJobs.MatchString(config) {
		return fmt.Errorf("%w, and job %s belongs to user %s, who must do this", errHidden, job.SlurmID, job.Owner)
	}
	return err
}

// endedStates are those from which a task never runs again. Any other state counts as live.
var endedStates = []string{
	"BOOT_FAIL",
	"CANCELLED",
	"COMPLETED",
	"DEADLINE",
	"FAILED",
	"NODE_FAIL",
	"OUT_OF_MEMORY",
	"PREEMPTED",
	"TIMEOUT",
}

// A liveJob is a job with those of its tasks that Slurm has not finished with.
type liveJob struct {
	store.Job
	states map[int]string
}

// clusterOf splits what sbatch printed into the id and the option that names its cluster.
func clusterOf(slurmID string) (id string, options []string) {
	id, cluster, named := strings.Cut(slurmID, ";")
	if named {
		options = []string{"--clusters=" + cluster}
	}
	return id, options
}

// ask lists the owner's jobs and not the given ids, since squeue fails alike for a purged id and for a controller
// that is down. So a failure is never taken for an end. A job is known by its script, which lies in a folder
// of its own, since ids come round again and one may never have been recorded.
func ask(ctx context.Context, jobs []store.Job) (live []liveJob, err error) {
	answers := map[string]string{}
	for _, job := range jobs {
		id, cluster := clusterOf(job.SlurmID)
		options := append(slices.Clip(cluster), "--noheader", "--all", "--array", "--states=all",
			"--user="+job.Owner, "--format=%F|%K|%T|%o")
		answer, asked := answers[fmt.Sprint(options)]
		if !asked {
			if answer, _, err = call(ctx, "squeue", options...); err != nil {
				return nil, err
			}
			answers[fmt.Sprint(options)] = answer
		}
		j := liveJob{job, map[int]string{}}
		script := "/" + scriptPath(filepath.Base(job.Dir))
		for line := range strings.Lines(answer) {
			fields := strings.SplitN(strings.TrimSpace(line), "|", 4)
			if len(fields) < 4 || !strings.HasSuffix(fields[3], script) || id != "" && fields[0] != id {
				continue
			}
			if id == "" {
				j.SlurmID = fields[0] + job.SlurmID // which may name the cluster
			}
			if slices.Contains(endedStates, fields[2]) {
				continue
			}
			task, err := strconv.Atoi(fields[1])
			if err != nil {
				return nil, fmt.Errorf("cannot read this line from squeue: %q", line)
			}
			j.states[task] = fields[2]
		}
		if answer == "" {
			if err := checkVisible(ctx, job, cluster); err != nil {
				return nil, err
			}
		}
		live = append(live, j)
	}
	return live, nil
}

// Describe says in a line how each job stands, by sweep.
func Describe(ctx context.Context, db *store.Store) (map[string][]string, error) {
	jobs, err := db.Jobs(ctx, "")
	if err != nil {
		return nil, err
	}
	brief, cancel := context.WithTimeoutCause(ctx, 3*time.Second, errors.New("the controller does not answer"))
	defer cancel()
	live, askErr := ask(brief, jobs)
	lines := map[string][]string{}
	for i, job := range jobs {
		state := fmt.Sprintf("state unknown (%v)", askErr)
		if askErr == nil {
			state = live[i].describe()
		}
		lines[job.Sweep] = append(lines[job.Sweep], fmt.Sprintf("Slurm job %s: %s", cmp.Or(job.SlurmID, "with no id"), state))
	}
	return lines, nil
}

func (j liveJob) describe() string {
	counts := map[string]int{}
	for _, state := range j.states {
		counts[strings.ToLower(state)]++
	}
	var parts []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[state], state))
	}
	if len(parts) == 0 {
		return "ended, and not yet collected"
	}
	return "tasks " + strings.Join(parts, ", ")
}

// Cancel cancels the live jobs that a sweep submitted, and returns their ids. Their tasks publish what they have finished.
func Cancel(ctx context.Context, db *store.Store, sweep string) (ids []string, err error) {
	unlock, err := db.Lock(ctx, lockName)
	if err != nil {
		return nil, err
	}
	defer unlock()
	live, err := liveJobs(ctx, db, sweep)
	for _, job := range slices.DeleteFunc(live, func(j liveJob) bool { return j.Sweep != sweep }) {
		id, options := clusterOf(job.SlurmID)
		if _, _, err := call(ctx, "scancel", append(options, id)...); err != nil {
			return ids, err
		}
		ids = append(ids, id)
	}
	return ids, err
}

func liveJobs(ctx context.Context, db *store.Store, sweep string) ([]liveJob, error) {
	jobs, err := db.Jobs(ctx, sweep)
	if err != nil {
		return nil, err
	}
	live, err := ask(ctx, jobs)
	return slices.DeleteFunc(live, func(j liveJob) bool { return len(j.states) == 0 }), err
}

// Wait returns when a sweep has no live job. It outlasts a controller that is down.
func Wait(ctx context.Context, db *store.Store, sweep string, notice func(string)) error {
	var last string
	for start := time.Now(); ; {
		live, err := liveJobs(ctx, db, sweep)
		var parts []string
		for _, job := range live {
			parts = append(parts, fmt.Sprintf("job %s: %s", job.SlurmID, job.describe()))
		}
		switch {
		case errors.Is(err, errHidden):
			return err
		case err != nil:
			parts = []string{fmt.Sprintf("still waiting, although %v", err)}
		case len(live) == 0:
			return nil
		}
		if now := strings.Join(parts, "; "); now != last && ctx.Err() == nil {
			last = now
			notice(now)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(time.Minute, time.Second/2+time.Since(start)/10)): // a controller serves many users
		}
	}
}
