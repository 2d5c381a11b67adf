// Package digest identifies input files by their content.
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

	"github.com/sweep/sweep/internal/system/opendb"
)

type entry struct {
	info   fs.FileInfo
	digest string
}

var (
	mu    sync.Mutex
	known = map[string]entry{}
)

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
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	if err := opendb.Check(path); err != nil {
		return "", err
	}
	mu.Lock()
	defer mu.Unlock()
	if old, ok := known[path]; ok && os.SameFile(old.info, info) && old.info.Size() == info.Size() &&
		old.info.ModTime().Equal(info.ModTime()) {
		return old.digest, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	known[path] = entry{info, hex.EncodeToString(hash.Sum(nil))}
	return known[path].digest, nil
}
