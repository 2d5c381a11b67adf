package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

func size(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}

// checkLog refuses a log that belongs to another copy of the file, and notes a log that is missing. It changes nothing.
func (s *Store) checkLog(ctx context.Context, options string) error {
	hasLog := size(s.path+"-wal") > 0
	before, err := s.readMark(ctx, options)
	if !hasLog {
		s.lostLog = err == nil && before.raised && size(s.path+"-wal") == 0
		return nil
	}
	alone, aloneErr := s.readMark(ctx, fileAlone)
	after, _ := s.readMark(ctx, options)
	switch {
	case aloneErr != nil && errorCode(aloneErr) != sqlite3.SQLITE_ERROR:
		return nil // a checkpoint is under way, or was cut short
	case err != nil && aloneErr != nil, aloneErr != nil && before.filed == 0:
		return nil //nolint:nilerr // the file is of format 1, which has no mark
	case err == nil && alone.lineage == before.lineage && before.filed <= alone.generation && alone.generation <= after.generation:
		return nil
	}
	return fmt.Errorf("%s-wal is the log of another copy of %[1]s, as when a backup is copied over a database that was not closed. "+
		"Nothing was changed. To go on from this copy, move %[1]s-wal and %[1]s-shm away", s.name)
}

// LostLog returns an error if the file was parted from its log, and so may lack its latest results.
func (s *Store) LostLog() error {
	if !s.lostLog {
		return nil
	}
	return fmt.Errorf("%s was copied or moved without its log, the file that ends in -wal, so its latest results may be missing. "+
		"Copy both files, or use `sweep backup`; if the log is gone, `sweep resume` on this file computes them again", s.name)
}

// adoptLostLog makes sure that a file without its log is sound, and that no process works on it under another name.
func (s *Store) adoptLostLog(ctx context.Context) error {
	pool := connect(s.path, "mode=rw&_pragma=locking_mode(exclusive)")
	defer pool.Close()
	var verdict string
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		err := pool.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict)
		switch {
		case err == nil && verdict != "ok":
			return fmt.Errorf("%s is damaged, since it was parted from its log, the file that ends in -wal: %s", s.name, verdict)
		case err == nil:
			_, err = pool.ExecContext(ctx, `UPDATE log_mark SET raised = 0`)
			return err
		case errorCode(err) != sqlite3.SQLITE_BUSY:
			return err
		case size(s.path+"-wal") > 0: // another process was first
			return nil
		case time.Since(start) > 2*time.Second:
			return fmt.Errorf(
				"%s is open in another process under another name, so working on it would corrupt it; stop that process first",
				s.name,
			)
		}
	}
}

// clearOrphans removes the log of a database that is gone. One that holds anything is kept under another name.
func (s *Store) clearOrphans(ctx context.Context) error {
	unlock, err := s.Lock(ctx, "migrate")
	if err != nil {
		return err
	}
	defer unlock()
	if size(s.path) > 0 {
		return nil
	}
	if size(s.path+"-wal") > 0 {
		suffix := "-wal." + rand.Text()[:6]
		if err := os.Rename(s.path+"-wal", s.path+suffix); err != nil {
			return err
		}
		s.warnings = append(s.warnings, fmt.Sprintf("%s-wal was left by a database that is gone, and is now %s. "+
			"If that database was moved, put this log beside it, under its name and -wal", s.name, s.name+suffix))
	}
	_ = os.Remove(s.path + "-wal")
	_ = os.Remove(s.path + "-shm")
	return nil
}

// checkPlace fails once the file or its log is no longer the one under its name.
func (s *Store) checkPlace() error {
	for suffix, opened := range s.files {
		if now, err := os.Stat(s.path + suffix); err != nil || !os.SameFile(opened, now) {
			return fmt.Errorf("%s was moved or deleted during the work. If the database still exists, "+
				"it has every finished run, and `sweep resume --db FILE` goes on there", s.name+suffix)
		}
	}
	return nil
}

// fileLog moves the log into the file when the work ends. The anchor reaches the two even if they were moved.
func (s *Store) fileLog() error {
	mode := "PASSIVE"
	if s.checkPlace() != nil {
		mode = "TRUNCATE" // no later file of this name may take the log for its own
	}
	for patience := time.Now().Add(2 * time.Second); ; {
		var busy, logged, moved int64
		err := s.anchor.QueryRowContext(context.Background(), `PRAGMA wal_checkpoint(`+mode+`)`).Scan(&busy, &logged, &moved)
		code := errorCode(err)
		if code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR {
			return fmt.Errorf("the disk is full or failing, so %s alone is incomplete: the rest is safe in %[1]s-wal. "+
				"Keep the two together until a later command has room to join them, or use `sweep backup`", s.name)
		}
		if mode == "PASSIVE" || busy == 0 || time.Now().After(patience) {
			return nil
		}
	}
}
