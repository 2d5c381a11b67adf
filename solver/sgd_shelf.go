package solver

import (
	"compress/gzip"
	"encoding/gob"
	"io"
	"os"
	"path/filepath"

	"github.com/sweep/sweep/internal/system/atomicfile"
	"github.com/sweep/sweep/solver/internal/leastsq"
)

// A fileShelf keeps a run's state in the run's folder. A state that cannot be written or read only costs time.
type fileShelf struct{ path, runID, kernel string }

// shelved is the file's content. It is wrapped in gzip for the checksum.
type shelved struct {
	RunID, Kernel string
	State         leastsq.State
}

// shelfFor returns nil for a run whose group is over within seconds anyway.
func shelfFor(c *leastsq.Config, run Run, kernel string) leastsq.Shelf {
	const leastCost = 0.1
	if !c.Lockstep || run.FileDir == "" || stepCost(c, c.Data != nil) < leastCost {
		return nil
	}
	return fileShelf{filepath.Join(run.FileDir, "sgd-state.gz"), run.ID, kernel}
}

func (f fileShelf) Load() leastsq.State {
	file, err := os.Open(f.path)
	if err != nil {
		return leastsq.State{}
	}
	defer file.Close()
	var found shelved
	content, err := gzip.NewReader(file)
	if err == nil {
		err = gob.NewDecoder(content).Decode(&found)
	}
	if err == nil {
		_, err = io.Copy(io.Discard, content) // the checksum comes last
	}
	if err != nil || found.RunID != f.runID || found.Kernel != f.kernel {
		return leastsq.State{}
	}
	return found.State
}

func (f fileShelf) Save(state leastsq.State) {
	_ = os.MkdirAll(filepath.Dir(f.path), 0o777)
	_ = atomicfile.Write(f.path, 0o666, func(w io.Writer) error {
		content, _ := gzip.NewWriterLevel(w, gzip.NoCompression)
		if err := gob.NewEncoder(content).Encode(shelved{f.runID, f.kernel, state}); err != nil {
			return err
		}
		return content.Close()
	})
}

func (f fileShelf) Clear() {
	_ = os.Remove(f.path)
	_ = os.Remove(filepath.Dir(f.path))
}
