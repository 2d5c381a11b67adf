//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

const noFollow = syscall.O_NOFOLLOW

// lock does nothing on a file system without locks.
func lock(file *os.File) {
	for errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX), syscall.EINTR) {
		continue
	}
}

// letGo prepares an open file to be renamed or removed. Here it stays open, and so locked.
func letGo(*os.File) {}

// Links returns the number of names that a file has.
func Links(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Nlink) }
