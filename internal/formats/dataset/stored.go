package dataset

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/sweep/sweep/internal/system/atomicfile"
)

// A slow decomposition is stored in the user's cache, for every later process. A cache that cannot be used only costs time.
const (
	storedFromDim = 512
	storedBytes   = 2 << 30
	storedEnding  = ".spectrum"
	storedVersion = 1 // raise it whenever the numbers or the file's layout change
)

// cacheFolder returns "" if there is none.
func cacheFolder() string {
	if folder, set := os.LookupEnv("SWEEP_CACHE"); set {
		return folder
	}
	folder, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(folder, "sweep")
}

// digest names the prepared numbers, whatever file and options they came from.
func (s *Set) digest() string {
	hash := sha256.New()
	var bytes []byte
	for i, y := range s.Y {
		bytes = binary.LittleEndian.AppendUint64(bytes[:0], math.Float64bits(y))
		for _, x := range s.Row(i) {
			bytes = binary.LittleEndian.AppendUint64(bytes, math.Float64bits(x))
		}
		hash.Write(bytes)
	}
	return fmt.Sprintf("%d %d %x", s.Rows, s.Dim, hash.Sum(nil))
}

// storedSpectrum returns the one with the given key. Only one process at a time computes it, while the others wait.
func storedSpectrum(key string, compute func() (*Spectrum, error)) (*Spectrum, error) {
	folder := cacheFolder()
	if folder == "" || os.MkdirAll(folder, 0o700) != nil {
		return compute()
	}
	name := filepath.Join(folder, fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, storedVersion, key))))
	if spectrum := readSpectrum(name + storedEnding); spectrum != nil {
		return spectrum, nil
	}
	// The holder of the lock may be suspended.
	patience, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	lock := flock.New(name + ".lock")
	if locked, _ := lock.TryLockContext(patience, 50*time.Millisecond); locked {
		defer lock.Close()
		defer os.Remove(lock.Path())
	}
	if spectrum := readSpectrum(name + storedEnding); spectrum != nil {
		return spectrum, nil
	}
	spectrum, err := compute()
	if err == nil && atomicfile.Write(name+storedEnding, 0o600, spectrum.write) == nil {
		forgetOldest(folder)
	}
	return spectrum, err
}

// write stores the vectors one by one, since gob holds a whole value in memory. A checksum comes last.
func (s *Spectrum) write(w io.Writer) error {
	sum := crc32.NewIEEE()
	encoder := gob.NewEncoder(io.MultiWriter(w, sum))
	err := encoder.Encode(Spectrum{Values: s.Values, Optimum: s.Optimum, LeastRisk: s.LeastRisk})
	for _, vector := range s.Vectors {
		if err == nil {
			err = encoder.Encode(vector)
		}
	}
	if err == nil {
		_, err = w.Write(sum.Sum(nil))
	}
	return err
}

// readSpectrum returns nil for a file that is missing or damaged.
func readSpectrum(path string) *Spectrum {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	sum := crc32.NewIEEE()
	stored := make([]byte, crc32.Size)
	_, _ = io.CopyN(sum, file, info.Size()-crc32.Size)
	if _, err := io.ReadFull(file, stored); err != nil || !slices.Equal(stored, sum.Sum(nil)) {
		return nil
	}
	var s Spectrum
	decoder := gob.NewDecoder(bufio.NewReader(io.NewSectionReader(file, 0, info.Size())))
	if decoder.Decode(&s) != nil {
		return nil
	}
	s.Vectors = make([][]float64, len(s.Values))
	for k := range s.Vectors {
		if decoder.Decode(&s.Vectors[k]) != nil {
			return nil
		}
	}
	_ = os.Chtimes(path, time.Time{}, time.Now())
	return &s
}

// forgetOldest keeps the spectra that were used last, up to the limit.
func forgetOldest(folder string) {
	entries, _ := os.ReadDir(folder)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == storedEnding {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	kept := int64(0)
	for _, file := range files {
		if kept += file.Size(); kept > storedBytes {
			_ = os.Remove(filepath.Join(folder, file.Name()))
		}
	}
}
