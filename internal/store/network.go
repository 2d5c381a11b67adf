package store

import (
	"fmt"
)

// networkWarning says what is at risk if the database lies on a network file system, or is empty.
func networkWarning(name, fileSystem string) string {
	if fileSystem == "" {
		return ""
	}
	return fmt.Sprintf("%s lies on %s, where SQLite can corrupt it if two hosts use it at once, even to read. "+
		"Use it from one host only, and give other hosts shards: see `sweep submit` and `sweep shard`", name, fileSystem)
}
