// Package private keeps a copy from being more readable than its source.
package private

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Is reports whether only its owner may read a file. Windows has no such modes.
func Is(info fs.FileInfo) bool { return runtime.GOOS != "windows" && info.Mode().Perm()&0o044 == 0 }

// FileMode returns the mode for a file that is made from others: nobody may use it who may not use them all.
func FileMode(sources ...string) fs.FileMode {
	mode := fs.FileMode(0o666)
	for _, source := range sources {
		if info, err := os.Stat(source); err == nil {
			mode &= info.Mode().Perm() | 0o600 | info.Mode().Perm()&0o044>>1
		}
	}
	return mode
}

// FolderMode is FileMode for a folder.
func FolderMode(sources ...string) fs.FileMode {
	mode := FileMode(sources...)
	return mode | mode&0o444>>2
}

// MkdirAll makes a folder and its parents, each with the mode of the folder above it.
func MkdirAll(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(parent); errors.Is(err, fs.ErrNotExist) && parent != path {
		if err := MkdirAll(parent); err != nil {
			return err
		}
	}
	if err := os.Mkdir(path, FolderMode(parent)); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Folder makes a folder for what comes from a source, or takes from one that exists the rights that the source lacks.
func Folder(path, source string) error {
	mode := FolderMode(source)
	if err := os.MkdirAll(path, mode); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&^mode != 0 {
		_ = os.Chmod(path, info.Mode()&^(fs.ModePerm&^mode)) // it may be another user's
	}
	return nil
}
