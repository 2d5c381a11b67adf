package solver

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// makeFolder makes a run's folder. tidy removes it, if the run has left it empty.
func makeFolder(path string) (tidy func(), err error) {
	return func() { _ = syscall.Rmdir(path) }, os.MkdirAll(path, 0o777)
}

// A spareFolder is an empty folder that is lent to one run after another, under that run's name.
// Making and removing one for each would take longer than a short function does.
type spareFolder struct{ path string }

// lend is like makeFolder.
func (s *spareFolder) lend(path string) (tidy func(), err error) {
	if s.path == "" {
		s.path = filepath.Join(filepath.Dir(path), ".spare-"+rand.Text()[:8])
	}
	// The run may have a folder from an earlier attempt, and an earlier run may have kept the spare one.
	if syscall.Rename(s.path, path) != nil {
		err = os.MkdirAll(path, 0o777)
	}
	return func() {
		if isEmpty(path) && syscall.Rename(path, s.path) != nil {
			_ = syscall.Rmdir(path)
		}
	}, err
}

func (s *spareFolder) remove() { _ = syscall.Rmdir(s.path) }

func isEmpty(path string) bool {
	folder, err := os.Open(path)
	if err != nil {
		return false
	}
	defer folder.Close()
	_, err = folder.Readdirnames(1)
	return errors.Is(err, io.EOF)
}
