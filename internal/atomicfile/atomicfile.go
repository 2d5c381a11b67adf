// Package atomicfile writes files that are either whole or untouched.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces path with what fill writes, once all of it is on disk.
func Write(path string, perm fs.FileMode, fill func(io.Writer) error) error {
	temporary := filepath.Join(filepath.Dir(path), "."+rand.Text()+".partial")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(temporary)
	defer file.Close()
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err := fill(buffered); err != nil {
		return err
	}
	if err = errors.Join(buffered.Flush(), file.Sync(), file.Close()); err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// Copy replaces the file to with a copy of the file from.
func Copy(to, from string, perm fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return Write(to, perm, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
}
