// Package dataset reads a table of examples and prepares it as the population of a learning problem.
package dataset

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/sweep/sweep/internal/numeric/kernel"
	"github.com/sweep/sweep/internal/system/digest"
)

// Limits on the prepared matrix.
const (
	maxCells    = 200_000_000
	MaxFeatures = 8192
)

// Options say which file to read, and how to prepare it.
type Options struct {
	Path, Target string
	Ignore       []string
	Header       *bool // this and the next three are as in a Layout
	Separator    rune
	SkipRows     int
	Decimal      string
	Raw          bool // neither standardise nor add an intercept
	Binary       bool // map a two-valued target to ±1
	Features     int  // random Fourier features, or 0
	Bandwidth    float64
}

// A Set is a prepared data set. It is shared between runs, which must not change it.
type Set struct {
	Rows, Dim int
	Stride    int // Dim, padded with zeros for the row kernels
	X, Y      []float64
	Kappa2    float64 // the largest ‖x‖²
	Bandwidth float64 // of the Fourier features, if any

	Columns     []Column
	Target      string   // as the file spells it
	Ignored     []string // likewise, in the file's order
	RowsDropped int
	HadTotals   bool // a row of sums or means with no missing cell was left out
	Separator   rune
	Warnings    []string // what may have been misread

	// Spectrum decomposes the set when it is first called. If the context ends, it returns
	// at once, and the work goes on in the background for the next caller.
	Spectrum func(context.Context) (*Spectrum, error)
}

// A Column says how one column of the file was read.
type Column struct {
	Name, ReadAs    string
	Missing         int
	Mean, Deviation float64 // NaN unless the column is numeric
}

// Row returns the padded features of one example.
func (s *Set) Row(i int) []float64 { return s.X[i*s.Stride:][:s.Stride] }

type cached struct {
	key  string
	load func() (*Set, error)
	size int
}

var cache struct {
	sync.Mutex
	entries []*cached // least recently used first
}

// Load prepares a data set, or returns the one that this process prepared from the same content.
// Sets are forgotten only when together they pass the size of the largest allowed one.
func Load(o Options) (*Set, error) {
	content, err := digest.File(o.Path)
	if err != nil {
		return nil, err
	}
	options, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	key := fmt.Sprintf("%s %s", content, options)
	entry := &cached{key: key, load: sync.OnceValues(func() (*Set, error) { return prepare(o) })}
	cache.Lock()
	if i := slices.IndexFunc(cache.entries, func(c *cached) bool { return c.key == key }); i >= 0 {
		entry = cache.entries[i]
		cache.entries = slices.Delete(cache.entries, i, i+1)
	}
	cache.entries = append(cache.entries, entry)
	cache.Unlock()

	set, err := entry.load()
	if err != nil {
		return nil, err
	}
	cache.Lock()
	defer cache.Unlock()
	entry.size = len(set.X)
	for i, held := len(cache.entries)-1, 0; i >= 0; i-- {
		held += cache.entries[i].size
		if held > maxCells && cache.entries[i] != entry {
			cache.entries = slices.Delete(cache.entries, i, i+1)
		}
	}
	return set, nil
}

func prepare(o Options) (set *Set, err error) {
	kernels, err := kernel.Selected()
	if err != nil {
		return nil, err
	}
	if o.Features > 0 {
		set, err = fourierFeatures(o, kernels)
	} else {
		set, err = read(o)
	}
	if err != nil {
		return nil, err
	}
	for i := range set.Rows {
		set.Kappa2 = max(set.Kappa2, kernels.Dot(set.Row(i), set.Row(i)))
	}
	if !(set.Kappa2 > 0) || math.IsInf(set.Kappa2, 0) {
		return nil, fmt.Errorf("%s: the features are all zero, or too large to square", o.Path)
	}
	set.Spectrum = inBackground(func() (*Spectrum, error) {
		compute := func() (*Spectrum, error) { return decompose(set, kernels) }
		if set.Dim < storedFromDim {
			return compute()
		}
		return storedSpectrum(set.digest()+kernels.Name, compute)
	})
	return set, nil
}

func checkSize(path string, rows, dim int) error {
	switch {
	case dim > MaxFeatures+1: // the intercept is free
		return fmt.Errorf("%s gives %d features, but the limit is 8,192; leave columns out with ignore", path, dim)
	case rows*dim > maxCells:
		return fmt.Errorf("%s gives at least %d rows of %d features, but the limit is 200 million cells", path, rows, dim)
	}
	return nil
}
