package store

import (
	"context"
	"maps"
	"slices"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/secret"
)

func (q *session) saveSnapshot(s *run.Snapshot) {
	for digest, content := range s.Contents {
		q.put(`INSERT INTO contents VALUES (?, coalesce(?, x''), true) ON CONFLICT DO UPDATE SET was_read = true`, digest, content)
	}
	if q.query(`SELECT 1 FROM snapshots WHERE id = ?`, s.ID).first(new(int)) {
		return
	}
	rows := q.batch(`INSERT INTO snapshots`, 3)
	for _, path := range slices.Sorted(maps.Keys(s.Files)) {
		rows.add(s.ID, path, s.Files[path])
	}
	rows.flush()
}

// files reads the paths and digests that a query gives.
func (q *session) files(query string, args ...any) run.Files {
	files := run.Files{}
	var path, digest string
	for range q.query(query, args...).into(&path, &digest) {
		files[path] = digest
	}
	return files
}

func (q *session) snapshot(id string) run.Files {
	return q.files(`SELECT path, digest FROM snapshots WHERE id = ?`, id)
}

// Files returns those of a snapshot.
func (s *Store) Files(ctx context.Context, id string) (files run.Files, err error) {
	err = s.read(ctx, func(q *session) { files = q.snapshot(id) })
	return files, err
}

// Content returns that of a file in a snapshot, and whether it is kept. What earlier formats stored may hold a secret, and then is not.
func (s *Store) Content(ctx context.Context, digest string) (content []byte, kept bool, err error) {
	err = s.read(ctx, func(q *session) {
		kept = q.query(`SELECT content FROM contents WHERE digest = ?`, digest).first(&content)
	})
	return content, kept && !secret.IsIn(content), err
}

func (q *session) dropUnusedSnapshots() {
	q.exec(`DELETE FROM snapshots WHERE id NOT IN (SELECT coalesce(snapshot, '') FROM executions
		UNION SELECT value FROM executions, json_each(accepted) UNION SELECT coalesce(snapshot, '') FROM superseded)`)
	q.exec(`DELETE FROM contents WHERE digest NOT IN (SELECT digest FROM snapshots)`)
}

// MixedCode names the files that differ among the results of a sweep from before format 3, until it is planned again.
func (s *Store) MixedCode(ctx context.Context, sweep Sweep) (files []string, err error) {
	if sweep.Code != "" {
		return nil, nil
	}
	err = s.read(ctx, func(q *session) {
		var path string
		for range q.query(`SELECT path FROM snapshots WHERE id IN (SELECT coalesce(accepted ->> '$[#-1]', snapshot)
				FROM members CROSS JOIN executions USING (run) CROSS JOIN outcomes USING (run) WHERE sweep = ? AND state IN `+counted+`)
			GROUP BY path HAVING min(digest) < max(digest) ORDER BY path`, sweep.ID).into(&path) {
			files = append(files, path)
		}
	})
	return files, err
}
