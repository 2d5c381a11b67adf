package atomicfile

import (
	"io/fs"
	"os"
)

const noFollow = 0

// Windows renames no file that another process has open, which serves as the lock.
func lock(*os.File) {}

// letGo prepares an open file to be renamed or removed.
func letGo(file *os.File) { _ = file.Close() }

// Links returns the number of names that a file has, which a FileInfo does not tell here.
func Links(fs.FileInfo) int { return 1 }
