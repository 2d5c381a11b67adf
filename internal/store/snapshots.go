package store

import (
	"context"
	"maps"
	"slices"

	"github.com/sweep/sweep/internal/external/snapshot"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/value"
)

// Project returns a taker of snapshots for a spec's folder, which leaves out specs and what runs have written.
func (s *Store) Project(ctx context.Context, dir string, command, paths []string) (*snapshot.Project, error) {
	p := &snapshot.Project{
		Dir:     dir,
		Words:   command,
		Paths:   paths,
		Written: snapshot.Files{},
		Skip:    map[string]bool{s.Beside("runs"): true, s.Beside("jobs"): true},
	}
	err := s.read(ctx, func(q *session) {
		var path, digest string
		for range q.query(`SELECT DISTINCT spec_path FROM plans`).into(&path) {
			p.Skip[path] = true
		}
		for range q.query(`SELECT path, digest FROM written WHERE dir = ?`, dir).into(&path, &digest) {
			p.Written[path] = digest
		}
	})
	return p, err
}

func (q *session) saveSnapshot(s *snapshot.Snapshot) {
	if s == nil || q.query(`SELECT 1 FROM snapshots WHERE id = ?`, s.ID).first(new(int)) {
		return
	}
	for path, digest := range s.Files {
		q.put(`INSERT INTO snapshots VALUES (?, ?, ?)`, s.ID, path, digest)
		if _, kept := s.Contents[digest]; kept && q.count(`contents WHERE digest = ?`, digest) == 0 {
			q.put(`INSERT INTO contents VALUES (?, coalesce(?, x''))`, digest, s.Contents[digest])
		}
	}
}

// SaveProject stores a snapshot, which may be nil, and the files that runs have written into its folder.
func (s *Store) SaveProject(ctx context.Context, p *snapshot.Project, taken *snapshot.Snapshot) error {
	return s.write(ctx, func(q *session) {
		q.saveSnapshot(taken)
		for path, digest := range p.Written {
			q.put(`INSERT OR REPLACE INTO written VALUES (?, ?, ?)`, p.Dir, path, digest)
		}
	})
}

// Files returns those of a snapshot.
func (s *Store) Files(ctx context.Context, id string) (snapshot.Files, error) {
	files := snapshot.Files{}
	err := s.read(ctx, func(q *session) {
		var path, digest string
		for range q.query(`SELECT path, digest FROM snapshots WHERE id = ?`, id).into(&path, &digest) {
			files[path] = digest
		}
	})
	return files, err
}

// Content returns that of a file in a snapshot, and whether it is kept.
func (s *Store) Content(ctx context.Context, digest string) (content []byte, kept bool, err error) {
	err = s.read(ctx, func(q *session) {
		kept = q.query(`SELECT content FROM contents WHERE digest = ?`, digest).first(&content)
	})
	return content, kept, err
}

const (
	finishedMembers = ` FROM (SELECT DISTINCT run FROM members WHERE sweep = ?1) m CROSS JOIN outcomes o USING (run)
		LEFT JOIN executions e USING (run) `
	codeOfRun = `coalesce(e.accepted, e.snapshot, '')`
	ranUnder  = finishedMembers + `WHERE ` + codeOfRun + ` IN (SELECT value FROM json_each(?2))`
)

// CodeOf counts a sweep's finished runs by the snapshot that they stand for. That is "" for runs of format 1.
func (s *Store) CodeOf(ctx context.Context, sweep Sweep) (map[string]int64, error) {
	runs := map[string]int64{}
	err := s.read(ctx, func(q *session) {
		var id string
		var count int64
		for range q.query(`SELECT `+codeOfRun+`, count(*)`+finishedMembers+`GROUP BY 1`, sweep.ID).into(&id, &count) {
			runs[id] = count
		}
	})
	return runs, err
}

// Accept stores a sweep's accepted edits, and lets its runs of some snapshots stand for the sweep's own snapshot.
func (s *Store) Accept(ctx context.Context, sweep Sweep, snapshots []string) error {
	return s.write(ctx, func(q *session) {
		q.breakSeal()
		q.put(`UPDATE sweeps SET settings = ? WHERE id = ?`, value.JSON(sweep.Settings), sweep.ID)
		q.exec(`INSERT INTO executions (run, accepted) SELECT run, ?3`+ranUnder+` ON CONFLICT DO UPDATE SET accepted = excluded.accepted`,
			sweep.ID, value.JSON(snapshots), sweep.Settings.Snapshot)
	})
}

// Sharers returns the other sweeps that hold some of a sweep's runs of the given snapshots, and were last planned under one of those.
func (s *Store) Sharers(ctx context.Context, sweep Sweep, snapshots []string) (names []string, err error) {
	err = s.read(ctx, func(q *session) {
		var name string
		for range q.query(`SELECT name FROM sweeps WHERE id <> ?1 AND coalesce(settings ->> 'snapshot', '') IN (SELECT value
			FROM json_each(?2))
			AND id IN (SELECT sweep FROM members
				WHERE run IN (SELECT run`+ranUnder+`)) ORDER BY name`, sweep.ID, value.JSON(snapshots)).into(&name) {
			names = append(names, name)
		}
	})
	return names, err
}

// Supersede makes a sweep's runs of some snapshots pending again, and keeps their metrics apart.
// It first calls setAside with each run's id, and changes nothing if that fails.
func (s *Store) Supersede(ctx context.Context, sweep Sweep, snapshots []string, setAside func(runID string) error) error {
	return s.session(ctx, true, func(q *session) {
		q.write(func() {
			q.exec(`CREATE TEMP TABLE again AS SELECT run`+ranUnder, sweep.ID, value.JSON(snapshots))
			var runID string
			for range q.query(`SELECT run_id FROM runs WHERE id IN again`).into(&runID) {
				q.fail(setAside(runID))
			}
			q.exec(
				`INSERT OR REPLACE INTO superseded SELECT run, attempt, snapshot, metrics FROM outcomes
					LEFT JOIN executions USING (run) WHERE run IN again`,
			)
			q.exec(`DELETE FROM checkpoints WHERE run IN again`)
			q.exec(`DELETE FROM executions WHERE run IN again`)
			q.reopen()
		})
	})
}

// A Sample is a setup of a sweep with one of the points that have it.
type Sample struct {
	Setup *run.Setup
	Point string
}

// Setups returns each setup that a sweep's runs have.
func (s *Store) Setups(ctx context.Context, sweep Sweep) (samples []Sample, err error) {
	err = s.read(ctx, func(q *session) {
		points := map[int64]string{}
		var setup int64
		var point string
		for range q.query(`SELECT x.setup, min(point) FROM members m CROSS JOIN runs x ON x.id = m.run WHERE m.sweep = ? GROUP BY 1`,
			sweep.ID).into(&setup, &point) {
			points[setup] = point
		}
		for _, id := range slices.Sorted(maps.Keys(points)) {
			samples = append(samples, Sample{q.setup(map[int64]*run.Setup{}, id), points[id]})
		}
	})
	return samples, err
}

// Doubts returns the most frequent warnings of a sweep's runs.
func (s *Store) Doubts(ctx context.Context, sweep Sweep, limit int) (doubts []Failure, err error) {
	err = s.read(ctx, func(q *session) {
		var f Failure
		for range q.query(`SELECT warnings, (SELECT run_id FROM runs WHERE id = example), runs FROM (
			SELECT warnings, min(run) AS example, count(*) AS runs FROM executions e
			WHERE warnings IS NOT NULL AND EXISTS (SELECT 1 FROM members INDEXED BY members_by_run WHERE run = e.run AND sweep = ?)
			GROUP BY substr(warnings, 1, 40) ORDER BY 3 DESC, 2 LIMIT ?)`, sweep.ID, limit).into(&f.Error, &f.RunID, &f.Runs) {
			doubts = append(doubts, f)
		}
	})
	return doubts, err
}

// dropUnusedSnapshots comes after runs were removed.
func (q *session) dropUnusedSnapshots() {
	q.exec(
		`DELETE FROM snapshots WHERE id NOT IN (SELECT coalesce(snapshot, '') FROM executions UNION SELECT coalesce(accepted, '')
			FROM executions
		UNION SELECT coalesce(snapshot, '') FROM superseded UNION SELECT coalesce(settings ->> 'snapshot', '') FROM sweeps)
		AND NOT EXISTS (SELECT 1 FROM claims)`,
	)
	q.exec(`DELETE FROM contents WHERE digest NOT IN (SELECT digest FROM snapshots)`)
}

// MixedCode names the files whose content differs among the snapshots that a sweep's finished runs stand for.
func (s *Store) MixedCode(ctx context.Context, sweep Sweep) (files []string, err error) {
	err = s.read(ctx, func(q *session) {
		var several bool
		if q.query(`SELECT coalesce((SELECT min(id) FROM snapshots) < (SELECT max(id) FROM snapshots), 0)`).first(&several); !several {
			return
		}
		var path string
		var written bool
		for range q.query(`SELECT path, path IN (SELECT path FROM written) FROM snapshots WHERE id IN (SELECT `+codeOfRun+finishedMembers+`)
			GROUP BY path HAVING min(digest) < max(digest) ORDER BY path`, sweep.ID).into(&path, &written) {
			if !written || snapshot.MayBeEdited(path) {
				files = append(files, path)
			}
		}
	})
	return files, err
}
