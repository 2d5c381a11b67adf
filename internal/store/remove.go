package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sweep/sweep/internal/system/secret"
	"github.com/sweep/sweep/internal/usage"
)

// Remove deletes a sweep, and the runs that no other sweep holds, its earlier ones included. It returns how many runs went.
// Their files go too, unless another database shares the folder.
//
// One short transaction takes the sweep away and notes the rest as chores, which the next writer finishes after a kill.
func (s *Store) Remove(ctx context.Context, sweep Sweep) (runs int64, err error) {
	err = s.write(ctx, func(q *session) {
		if q.query(`SELECT 1 FROM jobs WHERE sweep = ?`, sweep.ID).first(new(int)) {
			q.fail(errors.New("the sweep has Slurm jobs; run `sweep cancel` and `sweep collect` first"))
		}
		if later := q.followers(sweep.Name); later != nil {
			q.fail(usage.Errorf("%s is followed by %s; remove that first", sweep.Name, strings.Join(later, " and ")))
		}
		q.breakSeal()
		runs = q.exec(`INSERT OR IGNORE INTO removals SELECT run FROM
				(SELECT run FROM members WHERE sweep = ?1 UNION SELECT run FROM former_points WHERE sweep = ?2) held
			WHERE NOT EXISTS (SELECT 1 FROM members m INDEXED BY members_by_run WHERE m.run = held.run
				AND sweep <> ?1)`, sweep.ID, sweep.Name)
		// A run that another sweep holds would keep this one's spec alive.
		q.exec(`UPDATE runs SET plan = other.plan FROM (SELECT m.run, s.plan FROM members own
				CROSS JOIN members m INDEXED BY members_by_run ON m.run = own.run AND m.sweep <> own.sweep
				CROSS JOIN sweeps s ON s.id = m.sweep WHERE own.sweep = ?) other
			WHERE id = other.run AND runs.plan NOT IN (SELECT plan FROM sweeps WHERE id <> ?1)`, sweep.ID)
		for _, table := range []string{"queue", "members", "theories", "sweep_files"} {
			q.exec(`DELETE FROM `+table+` WHERE sweep = ?`, sweep.ID)
		}
		q.put(`DELETE FROM sweeps WHERE id = ?`, sweep.ID)
		q.put(`DELETE FROM marks WHERE kind = 'sweep' AND name = ?`, sweep.Name)
		q.put(`INSERT OR IGNORE INTO chores VALUES ('tidy', ?)`, sweep.Name)
	})
	if err != nil {
		return 0, err
	}
	return runs, s.doChores(ctx)
}

// doChores finishes the removals and the merges that have been committed.
func (s *Store) doChores(ctx context.Context) error {
	var chores []string
	readChores := func(q *session) { chores = q.texts(`SELECT kind || ' ' || name FROM chores`) }
	if err := s.read(ctx, readChores); err != nil || chores == nil {
		return err
	}
	unlock, err := s.Lock(ctx, "chores")
	if err != nil {
		return err
	}
	defer unlock()

	err = s.read(ctx, readChores)
	for _, chore := range chores {
		kind, name, _ := strings.Cut(chore, " ")
		if err == nil && kind == "publish" {
			err = s.publish(name)
		} else if err == nil {
			err = s.tidy(ctx, name)
		}
		if err == nil {
			err = s.write(ctx, func(q *session) { q.put(`DELETE FROM chores WHERE kind = ? AND name = ?`, kind, name) })
		}
	}
	return err
}

// tidy deletes what a removed sweep has left.
func (s *Store) tidy(ctx context.Context, sweep string) error {
	ownsFiles := s.FolderSharer() == ""
	folders := foldersIn(s.Beside("runs"))
	return s.session(ctx, true, func(q *session) {
		q.exec(`PRAGMA secure_delete = ON`)
		// Each step is sized to hold the lock for about a fifth of a second, and other writers get their turn between steps.
		for size, left := 16, true; left && q.err == nil; time.Sleep(5 * time.Millisecond) {
			var runIDs []string
			q.read(func() {
				runIDs = q.texts(`SELECT run_id FROM (SELECT run FROM removals ORDER BY run LIMIT ?) JOIN runs ON id = run
					WHERE NOT EXISTS (SELECT 1 FROM members m WHERE m.run = id)`, size)
			})
			for _, runID := range runIDs {
				for _, name := range folders[runID] {
					if ownsFiles {
						q.fail(errors.Join(os.RemoveAll(s.Folder(name)), os.RemoveAll(s.Folder(filepath.Join(".reads", runID)))))
					}
				}
			}
			start := time.Now()
			q.write(func() { left = q.deleteRuns(size) })
			size = max(1, min(2*size, int(float64(size)*0.2/time.Since(start).Seconds())))
		}

		q.write(q.dropUnused)
		if _, planned := q.sweepNamed(sweep); ownsFiles && !planned && q.err == nil {
			q.fail(os.RemoveAll(s.FrozenFolder(sweep)))
			_ = os.Remove(s.Beside("frozen")) // if it is empty
			q.fail(secret.VaultIn(s.Beside("runs")).Prune(func(seal string) bool {
				return q.count(`plans WHERE instr(spec_text || words, ?)`, seal) > 0 || q.err != nil
			}))
		}
	})
}

// runTables hold rows of a run, in their column run.
var runTables = []string{
	"queue", "claims", "other_attempts", "logs", "outcomes", "points", "curve_ends", "log_parts",
	"submitted", "checksums", "executions", "superseded",
	"former_points", "tasks",
}

// deleteRuns deletes the first so many of the runs that are to be removed, and reports whether there were any.
// One that a plan has asked for meanwhile stays.
func (q *session) deleteRuns(count int) bool {
	q.exec(`CREATE TEMP TABLE IF NOT EXISTS doomed (run INTEGER PRIMARY KEY)`)
	q.exec(`DELETE FROM doomed`)
	found := q.exec(`INSERT INTO doomed SELECT run FROM removals ORDER BY run LIMIT ?`, count)
	q.exec(`DELETE FROM removals WHERE run IN doomed`)
	q.exec(`DELETE FROM doomed WHERE EXISTS (SELECT 1 FROM members m WHERE m.run = doomed.run)`)
	q.exec(`DELETE FROM marks WHERE kind = 'run' AND name IN (SELECT run_id FROM runs WHERE id IN doomed)`)
	for _, table := range runTables {
		q.exec(`DELETE FROM ` + table + ` WHERE run IN doomed`)
	}
	q.exec(`DELETE FROM runs WHERE id IN doomed`)
	return found > 0
}

// dropUnused deletes the specs, setups and files that nothing needs.
func (q *session) dropUnused() {
	q.exec(`DELETE FROM plans WHERE id NOT IN (SELECT plan FROM sweeps) AND id NOT IN (SELECT DISTINCT plan FROM runs)`)
	// Workers remember setups by their numbers, which must so never come again.
	q.exec(`UPDATE setups SET body = json_object('removed', id)
		WHERE id NOT IN (SELECT DISTINCT setup FROM runs) AND id NOT IN (SELECT DISTINCT setup FROM theories)`)
	q.dropUnusedSnapshots()
	q.dropUnusedStencils()
	q.exec(`DELETE FROM layouts WHERE metric NOT IN (SELECT metric FROM curve_ends)`)
	q.exec(`DELETE FROM names WHERE family NOT IN (SELECT ` + familyOf + ` FROM setups u)`)
}

// Compact deletes what nothing uses, and the content of the files that earlier formats stored though no run may have read them.
func (s *Store) Compact(ctx context.Context) error {
	return s.write(ctx, func(q *session) {
		q.exec(`DELETE FROM contents WHERE NOT was_read`)
		q.redact()
		q.dropUnused()
	})
}

// Shrink writes the file anew, which gives back the space of all that was deleted, and leaves no trace of it.
// It returns the size before and after. Unless it is thorough, it spares a large file that has little to give back.
func (s *Store) Shrink(ctx context.Context, thorough bool) (before, after int64, err error) {
	const large, little = 256 << 20, 10 // bytes, and pages to each free one
	before = size(s.path) + size(s.path+"-wal")
	err = s.session(ctx, true, func(q *session) {
		var pages, free int64
		q.query(`SELECT page_count, freelist_count FROM pragma_page_count, pragma_freelist_count`).first(&pages, &free)
		if thorough || before < large || free*little > pages {
			q.tendLog()
			q.fail(s.retry(ctx, func() error { _, err := q.conn.ExecContext(ctx, `VACUUM`); return err }))
		}
		for patience := time.Now().Add(readerPatience); q.checkpoint("TRUNCATE") > 0 && time.Now().Before(patience); {
			time.Sleep(10 * time.Millisecond)
		}
	})
	return before, size(s.path) + size(s.path+"-wal"), err
}
