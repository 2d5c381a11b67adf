// Package digest identifies files by their content.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/sweep/sweep/internal/system/opendb"
)

// An entry is a digest with the state of the file that it was taken of.
type entry struct {
	info   fs.FileInfo
	digest string
}

var known sync.Map // of entries, by path

// Path returns where a file named in a spec lies, given the spec's folder.
func Path(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// File returns the SHA-256 of a file. It reads the file again only if it has been touched.
func File(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return OfKnown(path, info)
}

// OfKnown is File for a caller that has just looked at the file.
func OfKnown(path string, info fs.FileInfo) (string, error) {
	if old, found := known.Load(path); found && untouched(old.(entry).info, info) {
		return old.(entry).digest, nil
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	lasting := hasSettled(info)
	file, err := opendb.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()

	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	digest := hex.EncodeToString(hash.Sum(nil))
	if lasting {
		known.Store(path, entry{info, digest})
	}
	return digest, nil
}

func untouched(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && ChangeTime(a).Equal(ChangeTime(b))
}

// hasSettled reports whether a further edit would give the file another time. The clocks of file systems tick slowly.
func hasSettled(info fs.FileInfo) bool {
	tick := 20 * time.Millisecond
	if ChangeTime(info).Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return time.Since(ChangeTime(info)).Abs() > tick
}
