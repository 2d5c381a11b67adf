//go:build !linux

package digest

import (
	"io/fs"
	"time"
)

// ChangeTime returns when a file was last touched.
func ChangeTime(info fs.FileInfo) time.Time { return info.ModTime() }
