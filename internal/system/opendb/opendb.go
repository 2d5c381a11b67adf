// Package opendb keeps this process from opening the files of its own databases. Closing any
// descriptor of such a file drops SQLite's locks on it, after which another process can corrupt it.
package opendb

import (
	"fmt"
	"os"
	"sync"
)

var databases sync.Map // of *string, so that one path may be added twice

// Suffixes name the files of a database: itself, its log, and the log's index.
var Suffixes = []string{"", "-wal", "-shm"}

// Add guards a database until release is called.
func Add(path string) (release func()) {
	databases.Store(&path, nil)
	return func() { databases.Delete(&path) }
}

// Is reports whether path leads to a file of an open database, by whatever name.
func Is(path string) (found bool) {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	for database := range databases.Range {
		for _, suffix := range Suffixes {
			if own, err := os.Stat(*database.(*string) + suffix); err == nil && os.SameFile(own, info) {
				return true
			}
		}
	}
	return false
}

// Check refuses a file of an open database.
func Check(path string) error {
	if Is(path) {
		return fmt.Errorf("%s is the database in use, which cannot be read as a file; `sweep backup` makes a copy that can", path)
	}
	return nil
}

// Open is os.Open for a file that a user names.
func Open(path string) (*os.File, error) {
	if err := Check(path); err != nil {
		return nil, err
	}
	return os.Open(path)
}
