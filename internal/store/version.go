package store

import (
	"context"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// A sweep's version is the union of the files that its results have read. No result that differs from it enters the sweep.

// counted lists, for SQL, the states of the runs that have a result.
const counted = `('done', 'diverged', 'pruned')`

// Version returns the files that a sweep's results rest on. For recorded runs, they are those of the latest version.
func (s *Store) Version(ctx context.Context, sweep Sweep) (files run.Files, err error) {
	code := ""
	if sweep.Settings.Outside {
		code = sweep.Code
	}
	err = s.read(ctx, func(q *session) {
		files = q.files(`SELECT path, digest FROM sweep_files WHERE sweep = ? AND code = ?`, sweep.ID, code)
		if sweep.Code == "" { // it is from before format 3
			files = q.files(`SELECT path, digest FROM members CROSS JOIN executions USING (run) CROSS JOIN snapshots ON id = snapshot
				WHERE sweep = ?1 AND run = (SELECT max(run) FROM members CROSS JOIN executions USING (run) WHERE sweep = ?1)`, sweep.ID)
		}
	})
	return files, err
}

// Pin adds to a sweep's version the files that it lacks, such as those that other shards of the sweep have read.
func (s *Store) Pin(ctx context.Context, sweep Sweep, files run.Files) error {
	return s.write(ctx, func(q *session) {
		snapshot := run.NewSnapshot(files)
		q.saveSnapshot(snapshot)
		q.extendVersion(sweep.ID, snapshot.ID)
	})
}

// fits reports whether a snapshot is of one version of a sweep.
func (q *session) fits(sweep int64, code, snapshot string) bool {
	return !q.query(`SELECT 1 FROM snapshots s LEFT JOIN sweep_files f ON f.sweep = ? AND f.code = ? AND f.path = s.path
		WHERE s.id = ? AND (f.digest <> s.digest OR s.digest = ?)`, sweep, code, snapshot, run.EditedMeanwhile).first(new(int))
}

// addFiles adds those of a snapshot to one version of a sweep, and returns those that are new.
func (q *session) addFiles(sweep int64, code, snapshot string) run.Files {
	return q.files(`INSERT OR IGNORE INTO sweep_files SELECT ?, ?, path, digest FROM snapshots WHERE id = ? RETURNING path, digest`,
		sweep, code, snapshot)
}

func (q *session) clearVersion(sweep int64) {
	q.exec(`DELETE FROM sweep_files WHERE sweep = ?`, sweep)
	q.put(`UPDATE sweeps SET code = ? WHERE id = ?`, run.Files{}.AddTo(""), sweep)
}

func (q *session) extendVersion(sweep int64, snapshot string) {
	if added := q.addFiles(sweep, "", snapshot); len(added) > 0 {
		var code string
		q.query(`SELECT coalesce(code, '') FROM sweeps WHERE id = ?`, sweep).first(&code)
		q.put(`UPDATE sweeps SET code = ? WHERE id = ?`, added.AddTo(code), sweep)
	}
}

// admit extends a sweep's version by the first of a run's snapshots that fits it, and reports whether there is one.
func (q *session) admit(sweep int64, snapshots []string) bool {
	for _, snapshot := range snapshots {
		if q.fits(sweep, "", snapshot) {
			q.extendVersion(sweep, snapshot)
			return true
		}
	}
	return len(snapshots) == 0
}

// admitAll lets the results of some runs into each sweep that holds them, the oldest first.
// Where one is of another version, its point is pending again. It returns how often that happened.
func (q *session) admitAll(runs string, args ...any) (refused int64) {
	type entry struct {
		sweep, run int64
		snapshots  string
	}
	var entries []entry
	var e entry
	for range q.query(`SELECT DISTINCT m.sweep, e.run, `+snapshotsOfRun+` FROM executions e CROSS JOIN outcomes o USING (run)
		CROSS JOIN members m INDEXED BY members_by_run USING (run) CROSS JOIN sweeps s ON s.id = m.sweep
		WHERE e.run IN (`+runs+`) AND state IN `+counted+` AND s.code NOTNULL AND grid <> 'outside' ORDER BY finished_at`, args...).
		into(&e.sweep, &e.run, &e.snapshots) {
		entries = append(entries, e)
	}

	admitted := map[entry]bool{}
	for _, e := range entries {
		key := entry{sweep: e.sweep, snapshots: e.snapshots}
		if admitted[key] = admitted[key] || q.admit(e.sweep, snapshotList(e.snapshots)); !admitted[key] {
			q.replaceMember(e.sweep, e.run, q.successor(e.sweep, e.run), "")
			refused++
		}
	}
	return refused
}

// snapshotsOfRun is the SQL for the snapshots that an execution e stands for: its own, and then those that were accepted.
const snapshotsOfRun = `coalesce(e.snapshot, '') || coalesce((SELECT ' ' || group_concat(value, ' ') FROM json_each(e.accepted)), '')`

// snapshotList puts the latest first.
func snapshotList(text string) []string {
	snapshots := strings.Fields(text)
	slices.Reverse(snapshots)
	return snapshots
}

// successor returns a run of the same task that the sweep can hold: a result of its version, or else a fresh run.
func (q *session) successor(sweep, old int64) int64 {
	var task string
	q.query(`SELECT `+taskOfRun+` FROM runs x WHERE id = ?`, old).first(&task)
	for _, c := range q.candidates(task, sweep) {
		if c.run != old && !c.retired && run.Counts(c.state) && q.admit(sweep, c.snapshots) {
			return c.run
		}
	}
	return q.freshRun(sweep, old)
}

// freshRun returns a run of the same task that nobody has tried, and makes one if there is none.
func (q *session) freshRun(sweep, old int64) int64 {
	var task, params string
	var setupID int64
	q.query(`SELECT `+taskOfRun+`, setup, `+paramsOfRun+` FROM runs x WHERE id = ?`, old).first(&task, &setupID, &params)
	candidates := q.candidates(task, sweep)
	for _, c := range candidates {
		if c.run > old && c.state == "" && c.snapshots == nil {
			return c.run
		}
	}

	setup := *q.setup(map[int64]*run.Setup{}, setupID)
	setup.Generation = nextGeneration(candidates)
	setup.Redacted = false
	parsed, err := value.ParseObject(params)
	q.fail(err)
	m := run.Member{Setup: &setup, Params: parsed, ParamsJSON: params}
	shared := strings.TrimPrefix(taskColumns, "run_id, ")
	var added int64
	q.query(`INSERT INTO runs (run_id, setup, plan, `+shared+`) SELECT ?, ?, plan, `+shared+` FROM runs WHERE id = ? RETURNING id`,
		m.ID(), q.saveSetup(&setup), old).first(&added)
	q.put(`INSERT INTO tasks (run, task) VALUES (?, ?)`, added, task)
	return added
}

// replaceMember gives a run's points in a sweep to another run. The code is that of the version which the old one was of.
func (q *session) replaceMember(sweep, old, next int64, code string) {
	q.breakSeal()
	q.put(`INSERT OR REPLACE INTO former_points SELECT run, `+pointOfMember+`, (SELECT name FROM sweeps WHERE id = sweep), ?
		FROM members m INDEXED BY members_by_run WHERE run = ? AND sweep = ?`, orNull(code), old, sweep)
	q.put(`UPDATE theories SET run = ?3 WHERE sweep = ?1 AND run = ?2
		AND position IN (SELECT position FROM members INDEXED BY members_by_run WHERE run = ?2 AND sweep = ?1)`, sweep, old, next)
	q.put(`UPDATE OR REPLACE members INDEXED BY members_by_run SET run = ? WHERE run = ? AND sweep = ?`, next, old, sweep)
	q.put(`DELETE FROM queue WHERE run = ? AND sweep = ?`, old, sweep)
	q.enqueue(`run = ? AND +sweep = ?`, next, sweep)
}

// admitReaders is admitAll for a JSON list of runs that have just read the same files. It is quick where those fit.
func (q *session) admitReaders(snapshot, runs string) {
	var sweep int64
	for range q.query(`SELECT id FROM sweeps s WHERE code NOTNULL AND EXISTS (SELECT 1 FROM json_each(?) r
		CROSS JOIN members m INDEXED BY members_by_run ON m.run = r.value AND m.sweep = s.id)`, runs).into(&sweep) {
		if !q.admit(sweep, []string{snapshot}) {
			q.admitAll(`SELECT value FROM json_each(?)`, runs)
			return
		}
	}
}
