package sweep

import (
	"context"
	"path/filepath"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/formats/importer"
	"github.com/sweep/sweep/internal/run"
)

// A Layout settles what a table's file leaves open: its Header, Separator, SkipRows and Decimal mark.
type Layout = dataset.LayoutOptions

// ImportOptions are the flags of `sweep import`.
type ImportOptions struct {
	Path, Name                      string
	Metrics, Rename, Derive, Ignore []string
	Layout                          Layout
}

// Imported counts what an import did to one sweep.
type Imported struct {
	Sweep           string
	Runs, New, Left int64    // the last came from this source before, and are no longer in it
	Shared          int64    // equal a run that another source brought, and are taken for that
	Others          []string // the other sources that the sweep has runs from
}

// Import brings in the results of a table or of another tracker, all or none. The notes say how the source was read.
func (db *DB) Import(ctx context.Context, o ImportOptions) (sweeps []Imported, notes []string, err error) {
	options := importer.Options{Path: o.Path, Name: o.Name, Metrics: o.Metrics, Rename: o.Rename, Derive: o.Derive, Ignore: o.Ignore}
	if options.Layout, err = o.Layout.Layout(); err != nil {
		return nil, nil, err
	}
	provenance := newProvenance(ctx, filepath.Dir(o.Path), options.Words())
	if provenance.SpecPath, err = filepath.Abs(o.Path); err != nil {
		return nil, nil, err
	}
	all, err := db.store().Import(ctx, provenance, func(add func(run.Incoming) error) (err error) {
		notes, err = importer.Read(ctx, options, add)
		return err
	})
	for _, sweep := range all {
		sweeps = append(sweeps, Imported(sweep))
	}
	return sweeps, notes, err
}
