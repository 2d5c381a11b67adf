package store

import (
	"context"
	"path/filepath"
	"time"

	"github.com/sweep/sweep/internal/system/digest"
	"github.com/sweep/sweep/internal/value"
)

// A Job is a Slurm job array. Its runs are out of the local queue until their task is released.
type Job struct {
	ID                  int64
	Sweep               string
	Dir, Owner, SlurmID string
	SubmittedAt         string
	Open                map[int]int64 // by task, the runs that have not come back
}

// A Submission says how to cut a sweep into Slurm jobs.
type Submission struct {
	Tasks, TasksInJob int // at most
	Owner             string
	Bundle            Bundler
	JobDir            func(job int) string
	ShardPath         func(jobDir string, task int) string
}

// Submit moves a sweep's pending runs into shards, one for each task.
// If it fails halfway, the jobs that it recorded have no Slurm id, and Release undoes them.
func (s *Store) Submit(ctx context.Context, sweep Sweep, cut Submission) (jobs []Job, err error) {
	perJob := cut.TasksInJob
	err = s.session(ctx, true, func(q *session) {
		var shards []Shard
		q.write(func() {
			shards = q.assign(sweep, cut.Tasks, cut.Bundle)
			for i, shard := range shards {
				if i%perJob == 0 {
					job := Job{
						Sweep:       sweep.Name,
						Dir:         cut.JobDir(i / perJob),
						Owner:       cut.Owner,
						SubmittedAt: stamp(time.Now()),
						Open:        map[int]int64{},
					}
					beside, err := filepath.Rel(filepath.Dir(s.path), job.Dir) // so that the two can move together
					q.fail(err)
					q.query(`INSERT INTO jobs (sweep, dir, owner, submitted_at) VALUES (?, ?, ?, ?) RETURNING id`,
						sweep.ID, beside, cut.Owner, job.SubmittedAt).first(&job.ID)
					jobs = append(jobs, job)
				}
				jobs[i/perJob].Open[i%perJob] = shard.Runs
				q.exec(`INSERT INTO submitted SELECT run, ?, ? FROM assigned WHERE shard = ?`, jobs[i/perJob].ID, i%perJob, i)
			}
			q.exec(`DELETE FROM queue WHERE run IN (SELECT run FROM assigned)`)
			q.put(`UPDATE sweeps SET cancelled = 0 WHERE id = ?`, sweep.ID)
		})
		q.writeShards(sweep, shards, func(i int) string { return cut.ShardPath(jobs[i/perJob].Dir, i%perJob) })
	})
	return jobs, err
}

// SetSlurmID records what sbatch answered.
func (s *Store) SetSlurmID(ctx context.Context, job Job) error {
	return s.write(ctx, func(q *session) { q.put(`UPDATE jobs SET slurm_id = ? WHERE id = ?`, job.SlurmID, job.ID) })
}

// Jobs returns the jobs that a sweep submitted or that hold runs of it, or with no name all jobs.
func (s *Store) Jobs(ctx context.Context, sweep string) (jobs []Job, err error) {
	err = s.read(ctx, func(q *session) {
		var j Job
		for range q.query(`SELECT j.id, name, dir, owner, slurm_id, submitted_at FROM jobs j JOIN sweeps s ON s.id = j.sweep
			WHERE ?1 IN ('', name) OR EXISTS (SELECT 1 FROM submitted u CROSS JOIN members m INDEXED BY members_by_run ON m.run = u.run
				WHERE u.job = j.id AND m.sweep = (SELECT id FROM sweeps WHERE name = ?1))
			ORDER BY j.id`, sweep).into(&j.ID, &j.Sweep, &j.Dir, &j.Owner, &j.SlurmID, &j.SubmittedAt) {
			j.Dir = digest.Path(filepath.Dir(s.path), j.Dir)
			j.Open = map[int]int64{}
			var task int
			var runs int64
			for range q.query(`SELECT task, count(*) FROM submitted WHERE job = ? GROUP BY task`, j.ID).into(&task, &runs) {
				j.Open[task] = runs
			}
			jobs = append(jobs, j)
		}
	})
	return jobs, err
}

// Release returns the unfinished runs of tasks that have ended to the local queue, and counts them.
// Those of tasks that died become suspects. With forget, the whole job has ended.
func (s *Store) Release(ctx context.Context, job Job, tasks, died []int, forget bool) (runs int64, err error) {
	err = s.session(ctx, true, func(q *session) {
		q.write(func() {
			q.exec(`CREATE TEMP TABLE released AS SELECT run FROM submitted
				WHERE job = ? AND (? OR task IN (SELECT value FROM json_each(?)))`, job.ID, forget, value.JSON(tasks))
			q.exec(`UPDATE runs SET losses = losses + 1 WHERE id IN
				(SELECT run FROM submitted WHERE job = ? AND task IN (SELECT value FROM json_each(?)))`, job.ID, value.JSON(died))
			runs = q.exec(`DELETE FROM submitted WHERE run IN released`)
			q.enqueue(`run IN released`)
			q.exec(`DELETE FROM jobs WHERE id = ? AND ?`, job.ID, forget)
		})
	})
	return runs, err
}
