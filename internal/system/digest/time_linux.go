package digest

import (
	"io/fs"
	"syscall"
	"time"
)

// ChangeTime returns when a file was last touched. Unlike the time of modification, no copy preserves it.
func ChangeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}
