package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pressly/goose/v3"

	"github.com/sweep/sweep/db/migrations"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/value"
)

func (s *Store) migrate(ctx context.Context) error {
	err := s.retry(ctx, func() (err error) {
		if s.version == 0 {
			// This goes first, so that a creation that is cut short is still known as ours.
			if _, err = s.pool.ExecContext(ctx, fmt.Sprintf("PRAGMA application_id = %d", applicationID)); err != nil {
				return err
			}
		}
		_, err = s.pool.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		return err
	})
	if err != nil || s.version == format {
		return err
	}

	unlock, err := s.Lock(ctx, "migrate")
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.refuseOlderWorkers(ctx); err != nil {
		return err
	}
	err = s.retry(ctx, func() error {
		provider, err := goose.NewProvider(goose.DialectSQLite3, s.pool, migrations.Files, goose.WithDisableGlobalRegistry(true))
		if err == nil {
			_, err = provider.Up(ctx)
		}
		return err
	})
	if err != nil {
		return err
	}
	s.version = format
	if err := s.write(ctx, (*session).completeFormat3); err != nil || s.throwaway {
		return err
	}
	// This leaves no trace of what was redacted. It also puts the log's mark on the page that it has after any later VACUUM,
	// so that the log of one copy still covers the mark of another.
	_, _ = s.pool.ExecContext(ctx, `VACUUM`) // without room for it, the file is sound all the same
	return nil
}

// refuseOlderWorkers keeps the tables from changing under a worker of an earlier release.
func (s *Store) refuseOlderWorkers(ctx context.Context) error {
	var version int
	err := s.retry(ctx, func() error { return s.pool.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version) })
	locks, _ := os.ReadDir(s.lockPath(""))
	for _, lock := range locks {
		if version > 0 && version < format && lock.Name() != "migrate" && s.alive(lock.Name()) {
			return fmt.Errorf("an earlier release of sweep is working on %s; let it finish or interrupt it, and then try again", s.name)
		}
	}
	return err
}

// completeFormat3 does what the SQL of the migration cannot.
func (q *session) completeFormat3() {
	var version int
	if q.query(`PRAGMA user_version`).first(&version); version == format { // another process was first
		return
	}
	var seal string
	sealed := q.query(`SELECT sum FROM seal`).first(&seal) && seal == q.sealOf("main")

	q.turnCheckpointsIntoPoints()
	q.noteNamesAfter(0)
	q.addChecksums(`o.run NOT IN (SELECT run FROM checksums)`)
	q.turnSnapshotsIntoReads()
	q.redact()
	q.indexTasks(0)

	if sealed {
		q.put(`UPDATE seal SET sum = ?`, q.sealOf("main"))
	}
	q.exec(`DROP TABLE written`)
	q.exec(`PRAGMA user_version = ` + strconv.Itoa(format))
}

// turnSnapshotsIntoReads lets a run of an earlier format count as having read all that was known of its code:
// its inputs, its project but for what runs wrote, and the data files that it names.
func (q *session) turnSnapshotsIntoReads() {
	type edit struct{ Was, Now []settings.Input }
	var edits []edit
	for _, text := range q.texts(`SELECT value FROM sweeps, json_each(settings, '$.accepted')`) {
		var e edit
		q.fail(json.Unmarshal([]byte(text), &e))
		edits = slices.Insert(edits, 0, e)
	}

	made := map[string]string{}
	reads := func(setup *run.Setup, snapshot string, inputs []settings.Input, data run.Files) string {
		key := fmt.Sprint(setup.Dir, snapshot, inputs, data)
		if made[key] == "" {
			files := maps.Clone(data)
			maps.Copy(files, q.files(`SELECT path, digest FROM snapshots
				WHERE id = ? AND path NOT IN (SELECT path FROM written WHERE dir = ?)`, snapshot, setup.Dir))
			for _, input := range inputs {
				files[input.Path] = input.Digest
			}
			s := run.NewSnapshot(files)
			q.saveSnapshot(s)
			made[key] = s.ID
		}
		return made[key]
	}

	q.exec(`INSERT OR IGNORE INTO executions (run) SELECT run FROM outcomes JOIN runs x ON x.id = run
		WHERE setup IN (SELECT id FROM setups WHERE body -> 'command' NOTNULL)`)
	var number, setupID int64
	var snapshot, accepted, params, ended string
	old := &oldData{q: q, byDir: map[string]map[string][]dataFile{}, byCode: map[string][]dataFile{}, outputs: map[string]bool{}}
	for range q.query(`SELECT run, setup, coalesce(snapshot, ''), coalesce(accepted, ''), own_params, coalesce(finished_at, '')
		FROM executions JOIN runs x ON x.id = run LEFT JOIN outcomes USING (run)
		ORDER BY run`).into(&number, &setupID, &snapshot, &accepted, &params, &ended) {
		setup := q.setup(q.setups, setupID)
		if snapshot == "" && !setup.ReadsFiles() {
			continue
		}
		data := old.readBy(setup, snapshot, params, ended)
		var later []string
		if accepted != "" {
			later = append(later, reads(setup, accepted, setup.Inputs, data))
		}
		for _, e := range edits {
			if slices.Equal(e.Was, setup.Inputs) {
				later = append(later, reads(setup, cmp.Or(accepted, snapshot), e.Now, data))
			}
		}
		q.put(`UPDATE executions SET snapshot = ?, accepted = nullif(?, '[]') WHERE run = ?`,
			reads(setup, snapshot, setup.Inputs, data), value.JSON(append([]string{}, later...)), number)
	}
}

// readThroughCopy lets a file of an older format be read and stay as it is: it is copied, and the copy is migrated.
func (s *Store) readThroughCopy(ctx context.Context) (err error) {
	if s.scratch, err = os.MkdirTemp("", "sweep-read-"); err != nil {
		return err
	}
	path := filepath.Join(s.scratch, "copy.db")
	s.copiedAt = s.lastWrite()
	if err := s.Snapshot(ctx, path); err != nil {
		return err
	}
	copied, err := Open(ctx, path, throwaway)
	if err == nil {
		err = copied.Close()
	}
	if err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), path, s.name))
	}
	s.pool = connect(path, "mode=ro")
	s.copyPath = path
	return nil
}

// lastWrite returns a text that changes with each write to the file or its log.
func (s *Store) lastWrite() (text string) {
	for _, suffix := range []string{"", "-wal"} {
		if info, err := os.Stat(s.path + suffix); err == nil && info.Size() > 0 {
			text += fmt.Sprint(info.Size(), info.ModTime())
		}
	}
	return text
}

// readable returns the path and the options under which the data can be read in the present format.
func (s *Store) readable() (path, options string) {
	if s.copyPath != "" {
		return s.copyPath, "mode=ro"
	}
	return s.path, s.mode
}

// turnCheckpointsIntoPoints takes the order of the steps for that of the reports, which earlier formats did not keep.
// A checksum is moved by the difference, and not taken anew, so that it still shows damage from before.
func (q *session) turnCheckpointsIntoPoints() {
	curves := q.curveWriter("")
	var id int64
	for range q.query(`SELECT DISTINCT run FROM checkpoints`).into(&id) {
		var points []run.Checkpoint
		var c run.Checkpoint
		var before, stored int64
		for range q.query(`SELECT metric, step, value FROM checkpoints WHERE run = ? ORDER BY step, metric`, id).
			into(&c.Metric, (*number)(&c.Step), (*number)(&c.Value)) {
			points = append(points, c)
			before += pointHash(c)
		}
		var after tail
		curves.add(id, &after, points)
		if q.query(`SELECT sum FROM checksums WHERE run = ?`, id).first(&stored) {
			q.put(`UPDATE checksums SET sum = ? WHERE run = ?`, stored-before+after.ends.sum(), id)
		}
	}
	curves.flush()
	q.exec(`DROP TABLE checkpoints`)
}
