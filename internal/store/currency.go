package store

import (
	"context"
	"slices"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// A Project knows a user's files as they are now.
type Project interface {
	// Changed names the files that are no longer as a run found them.
	Changed(run.Files) []string
	// Now returns the present state of those files, and of some inputs.
	Now(files run.Files, inputs []string) *run.Snapshot
	// Overwritten reports whether a file that a run wrote into it is no longer as that run left it.
	Overwritten(runID string) bool
}

// Projects returns the project that a setup's runs would read now.
type Projects func(*run.Setup) Project

// A currency says which runs are current. It looks at each snapshot once.
type currency struct {
	projects Projects
	changed  map[string][]string // by snapshot
}

func newCurrency(projects Projects) *currency { return &currency{projects, map[string][]string{}} }

// check returns the snapshot under which a run is current, or else the files that have changed since its latest.
// An input that the setup has, and the run had not, is a change.
func (c *currency) check(q *session, stored candidate, now *run.Setup) (snapshot string, causes []string) {
	if !now.ReadsFiles() {
		return "", nil
	}
	if stored.snapshots == nil {
		had := stored.setup.InputPaths()
		causes = slices.DeleteFunc(now.InputPaths(), func(path string) bool { return slices.Contains(had, path) })
		return "", append([]string(nil), causes...)
	}
	for _, id := range stored.snapshots {
		key := id + value.JSON(now.InputPaths())
		changed, known := c.changed[key]
		if !known {
			files := q.snapshot(id)
			changed = c.projects(now).Changed(files)
			for _, path := range now.InputPaths() {
				if files[path] == "" {
					changed = append(changed, path)
				}
			}
			c.changed[key] = changed
		}
		if changed == nil {
			return id, nil
		}
		if causes == nil {
			causes = changed
		}
	}
	return "", causes
}

// Outdated tells of the runs whose files have changed.
type Outdated struct {
	Runs  int64
	Files []string
}

func (o *Outdated) add(files []string) {
	o.Runs++
	if !slices.Equal(files, o.Files) {
		o.Files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(o.Files, files))))
	}
}

// A standing is how the members of a sweep stand to the present files.
type standing struct {
	current           map[string]bool // the snapshots of the results that are
	results, attempts []candidate     // that are not; the second have no result, and are pending
	ofResults         Outdated
	ofAttempts        Outdated
}

func (q *session) standing(sweep int64, c *currency) standing {
	s := standing{current: map[string]bool{}}
	var m candidate
	var setup int64
	var snapshots string
	for range q.query(`SELECT x.id, setup, coalesce(state, ''), `+snapshotsOfRun+`
		FROM (SELECT DISTINCT run FROM members WHERE sweep = ? ) CROSS JOIN executions e USING (run)
		CROSS JOIN runs x ON x.id = e.run LEFT JOIN outcomes USING (run)
		WHERE snapshot NOTNULL AND e.run NOT IN (SELECT run FROM claims UNION ALL SELECT run FROM submitted)`, sweep).
		into(&m.run, &setup, &m.state, &snapshots) {
		m.setup = q.setup(q.setups, setup)
		m.snapshots = snapshotList(snapshots)
		snapshot, changed := c.check(q, m, m.setup)
		switch {
		case run.Counts(m.state) && changed == nil:
			s.current[snapshot] = true
		case run.Counts(m.state):
			s.results = append(s.results, m)
			s.ofResults.add(changed)
		case m.state == "" && changed != nil:
			s.attempts = append(s.attempts, m)
			s.ofAttempts.add(changed)
		}
	}
	return s
}

// renew makes a sweep's version that of its current results, and gives each other point that was tried a new run.
func (q *session) renew(sweep Sweep, s standing) {
	q.clearVersion(sweep.ID)
	for snapshot := range s.current {
		q.extendVersion(sweep.ID, snapshot)
	}
	for _, old := range slices.Concat(s.results, s.attempts) {
		q.replaceMember(sweep.ID, old.run, q.freshRun(sweep.ID, old.run), sweep.Code)
	}
}

// Resume prepares a sweep of a user's code for more work. If any of its results is not current, it changes nothing,
// and returns those. Else it gives a new run to each point whose unfinished attempt read other files.
func (s *Store) Resume(ctx context.Context, sweep Sweep, projects Projects) (results, attempts Outdated, err error) {
	c := newCurrency(projects)
	var found standing
	err = s.read(ctx, func(q *session) { found = q.standing(sweep.ID, c) }) // the files are hashed before the lock is taken
	if err != nil || found.results != nil {
		return found.ofResults, Outdated{}, err
	}

	err = s.write(ctx, func(q *session) {
		if found = q.standing(sweep.ID, c); found.results != nil {
			return
		}
		pinned := q.files(`SELECT path, digest FROM sweep_files WHERE sweep = ? AND ?`, sweep.ID, sweep.Partial)
		q.renew(sweep, found)
		if len(pinned) > 0 { // the results that these are of lie in another database
			snapshot := run.NewSnapshot(pinned)
			q.saveSnapshot(snapshot)
			q.extendVersion(sweep.ID, snapshot.ID)
		}
	})
	return found.ofResults, found.ofAttempts, err
}

// Setup returns that of one of a sweep's runs, the last, or nil if it has none.
func (s *Store) Setup(ctx context.Context, sweep Sweep) (setup *run.Setup, err error) {
	err = s.read(ctx, func(q *session) {
		var id int64
		if q.query(`SELECT setup FROM runs WHERE id = coalesce((SELECT run FROM queue WHERE sweep = ?1),
			(SELECT run FROM members WHERE sweep = ?1 ORDER BY position DESC))`, sweep.ID).first(&id) {
			setup = q.setup(q.setups, id)
		}
	})
	return setup, err
}

// Outdated returns the results of a sweep that are not current.
func (s *Store) Outdated(ctx context.Context, sweep Sweep, projects Projects) (results Outdated, err error) {
	err = s.read(ctx, func(q *session) { results = q.standing(sweep.ID, newCurrency(projects)).ofResults })
	return results, err
}
