// Package atomicfile writes files that are either whole or untouched.
package atomicfile

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the content of path with what fill writes, once all of it is on disk.
// A file that exists keeps its mode, but for the rights that perm lacks. A link, a pipe or a device is written through.
func Write(path string, perm fs.FileMode, fill func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return writeThrough(path, fill)
	}
	return WriteFile(path, perm, func(draft *os.File) error { return fillBuffered(path, draft, fill) })
}

// WriteFile is Write for a regular file, where fill needs the draft itself.
func WriteFile(path string, perm fs.FileMode, fill func(draft *os.File) error) error {
	target := followLinks(path)
	// The draft's name is fixed, so that the next write clears what a killed one has left.
	name := filepath.Join(filepath.Dir(target), fmt.Sprintf(".%.200s.partial", filepath.Base(target)))
	draft, err := claim(func() (*os.File, error) { return os.OpenFile(name, os.O_RDWR|os.O_CREATE|noFollow, perm) })
	if err != nil {
		return cannotWrite(path, err)
	}
	defer draft.Close()
	if left, err := draft.Stat(); err == nil && left.Mode().Perm()&^perm != 0 {
		_ = draft.Chmod(left.Mode().Perm() & perm)
	}
	if err := draft.Truncate(0); err != nil {
		return cannotWrite(path, err)
	}
	err = fill(draft)
	if err == nil {
		err = cannotWrite(path, publish(draft, target, perm))
	}
	if err != nil {
		letGo(draft)
		_ = os.Remove(name)
	}
	return err
}

func publish(draft *os.File, target string, perm fs.FileMode) error {
	old, err := os.Stat(target)
	if err == nil {
		mode := old.Mode().Perm() & (perm | perm&0o444>>2)
		_ = draft.Chmod(mode) // some file systems have no modes
		_ = os.Chmod(target, mode)
	}
	if err := draft.Sync(); err != nil {
		return err
	}
	if old != nil && Links(old) > 1 {
		// A rename would part the file from its other names.
		err := writeThrough(target, func(w io.Writer) error {
			_, err := io.Copy(w, io.NewSectionReader(draft, 0, 1<<62))
			return err
		})
		return errors.Join(err, os.Remove(draft.Name()))
	}
	letGo(draft)
	if err := os.Rename(draft.Name(), target); err != nil {
		return err
	}
	SyncDir(filepath.Dir(target))
	return nil
}

// SyncDir makes the names in a folder outlast a power cut, where the system can.
func SyncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
}

func writeThrough(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return cannotWrite(path, err)
	}
	return errors.Join(fillBuffered(path, file, fill), cannotWrite(path, file.Close()))
}

func fillBuffered(path string, file *os.File, fill func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(file, 1<<16)
	err := fill(buffered)
	if flushErr := buffered.Flush(); flushErr != nil {
		return cannotWrite(path, flushErr)
	}
	return err
}

// cannotWrite names the user's file in place of the draft. It passes nil on.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// followLinks returns the file that path leads to, which need not exist.
func followLinks(path string) string {
	const mostLinks = 40
	for range mostLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			dir, _ := filepath.EvalSymlinks(filepath.Dir(path))
			next = filepath.Join(dir, next)
		}
		path = next
	}
	return path
}

// claim opens a file, and waits until no other process holds it.
func claim(open func() (*os.File, error)) (*os.File, error) {
	for {
		file, err := open()
		if err != nil {
			return nil, err
		}
		lock(file)
		held, _ := file.Stat()
		if current, err := os.Stat(file.Name()); err == nil && os.SameFile(held, current) {
			return file, nil
		}
		_ = file.Close() // the last holder has moved it into place
	}
}

// Scratch makes an empty folder of the given name, in place of any that a killed process has left.
func Scratch(path string) (remove func(), err error) {
	dir, err := claim(func() (*os.File, error) {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.MkdirAll(path, 0o700)); err != nil {
			return nil, err
		}
		return os.Open(path)
	})
	if err != nil {
		return nil, err
	}
	left, _ := dir.Readdirnames(0)
	for _, name := range left {
		_ = os.RemoveAll(filepath.Join(path, name))
	}
	return func() {
		letGo(dir)
		_, _ = os.RemoveAll(path), dir.Close()
	}, nil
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
