package solver

import (
	"os"
	"syscall"

	"github.com/sweep/sweep/internal/system/private"
)

func isEmpty(path string) bool {
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}

// lendFolder gives a run its folder. tidy takes it back, if the run has left it empty.
func lendFolder(where Run) (tidy func(), err error) {
	if where.Seat == nil || where.Seat.Spare == "" {
		return func() { _ = syscall.Rmdir(where.FileDir) }, private.MkdirAll(where.FileDir)
	}
	// The run may have a folder from an earlier attempt, and an earlier run may have kept the spare one.
	if syscall.Rename(where.Seat.Spare, where.FileDir) != nil {
		err = private.MkdirAll(where.FileDir)
	}
	return func() {
		if isEmpty(where.FileDir) && syscall.Rename(where.FileDir, where.Seat.Spare) != nil {
			_ = syscall.Rmdir(where.FileDir)
		}
	}, err
}
