package reports

import (
	"context"
	"os"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/sweep"
)

// DataOptions are the data parameters of a spec.
type DataOptions struct {
	Path, Target string
	Ignore       []string
	Layout       sweep.Layout
	Raw          bool // do not standardize
	Features     int
	Bandwidth    float64 // 0 for the median distance between rows
	Brief        bool    // show only some modes of a long spectrum
}

// Data describes a data file. Its Report holds the summary as people read it, and the picture.
type Data struct {
	*Report
	Summary, Columns, Spectrum *Table // Summary is one row, for programs
	Warnings                   []string
}

// DescribeData says how a file is read, and what the theory makes of it.
func DescribeData(ctx context.Context, o DataOptions) (*Data, error) {
	layout, err := o.Layout.Layout()
	if err != nil {
		return nil, err
	}
	if o.Features < 0 || o.Features > dataset.MaxFeatures {
		return nil, usage.Errorf("--features is %d, but the limit is 8,192", o.Features)
	}
	set, err := dataset.Load(dataset.Options{
		Header: layout.Header, Separator: layout.Separator, SkipRows: layout.SkipRows, Decimal: layout.Decimal,
		Path: o.Path, Target: o.Target, Ignore: o.Ignore, Raw: o.Raw, Features: o.Features, Bandwidth: o.Bandwidth,
	})
	if err != nil {
		return nil, usage.Errorf("%w", err)
	}
	d, err := report.DescribeData(ctx, o.Path, set)
	if err != nil {
		return nil, err
	}
	if o.Brief {
		d.Thin()
	}
	d.Source = o.Path
	d.CheckOutput = func(path string) error {
		target, _ := os.Stat(path)
		if data, err := os.Stat(o.Path); err == nil && os.SameFile(data, target) {
			return usage.Errorf("%s is the data file itself; choose another name", path)
		}
		return store.RefuseDatabase(path)
	}
	return &Data{Report: wrap(&d.Report), Summary: d.Summary, Columns: d.Columns, Spectrum: d.Spectrum, Warnings: set.Warnings}, nil
}
