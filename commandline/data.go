package commandline

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
)

func dataCommand() *cli.Command {
	return &cli.Command{
		Name: "data", ArgsUsage: "FILE", Usage: "show how a data file is read, its spectrum, and estimates of r and ν",
		Flags: append(layoutFlags(),
			&cli.StringFlag{Name: "target", Usage: "the `COLUMN` to predict: its name, its number from 1, or last"},
			&cli.StringSliceFlag{Name: "ignore", Usage: "leave out these `COLUMNS`, separated by commas; may be repeated"},
			&cli.BoolFlag{Name: "standardize", Value: true, Usage: "scale the columns and add an intercept; turn off with --standardize=false"},
			&cli.IntFlag{Name: "features", Usage: "map rows to `COUNT` random Fourier features", DefaultText: "none"},
			&cli.Float64Flag{Name: "bandwidth", Usage: "the `WIDTH` of their Gaussian kernel", DefaultText: "the median distance between rows"},
			&cli.StringFlag{Name: "table", Usage: "print only `PART`, in full: summary, columns or spectrum (default: all, or summary for csv and json)"},
			plotFlag("also draw the spectrum and the effective dimension in `FILE`: .svg, .png, .pdf or .tex"), formatFlag(),
		),
		Description: describe("The flags are the data parameters of a spec, so this shows what a sweep will see.", "sweep data sample.csv --target y --plot spectrum.svg"),
		Action:      data,
	}
}

func dataOptions(c *cli.Context) (dataset.Options, error) {
	layout, err := layoutOf(c)
	if err != nil {
		return dataset.Options{}, err
	}
	o := dataset.Options{
		Header: layout.Header, Separator: layout.Separator, SkipRows: layout.SkipRows, Decimal: layout.Decimal,
		Path: c.Args().First(), Target: c.String("target"), Raw: !c.Bool("standardize"),
		Features: c.Int("features"), Bandwidth: c.Float64("bandwidth"),
	}
	for _, list := range c.StringSlice("ignore") {
		names, err := csv.NewReader(strings.NewReader(list)).Read()
		if err != nil {
			return o, usage.Errorf("--ignore %s: %w", list, err)
		}
		o.Ignore = append(o.Ignore, names...)
	}
	switch {
	case o.Features < 0 || o.Features > dataset.MaxFeatures:
		return o, usage.Errorf("--features is %d, but the limit is 8,192", o.Features)
	case c.IsSet("bandwidth") && (!(o.Bandwidth > 0) || o.Features == 0):
		return o, usage.Errorf("--bandwidth must be positive, and needs --features")
	case !slices.Contains([]string{"", "summary", "columns", "spectrum"}, c.String("table")):
		return o, usage.Errorf("--table is %q, but must be summary, columns or spectrum", c.String("table"))
	}
	return o, nil
}

func data(c *cli.Context) error {
	options, err := dataOptions(c)
	if err != nil {
		return err
	}
	set, err := dataset.Load(options)
	if err != nil {
		return usage.Errorf("%w", err)
	}
	for _, warning := range set.Warnings {
		fmt.Fprintln(c.App.ErrWriter, "warning:", warning)
	}
	d, err := report.DescribeData(c.Context, options.Path, set)
	if err != nil {
		return err
	}
	parts := map[string][]*table.Table{"": {d.Table, d.Columns, d.Spectrum}, "summary": {d.Table}, "columns": {d.Columns}, "spectrum": {d.Spectrum}}
	if forPrograms(c) {
		parts[""], parts["summary"] = []*table.Table{d.Summary}, []*table.Table{d.Summary}
	} else if c.String("table") == "" {
		d.Thin()
	}
	d.CheckOutput = func(path string) error {
		target, _ := os.Stat(path)
		if data, err := os.Stat(c.Args().First()); err == nil && os.SameFile(data, target) {
			return usage.Errorf("%s is the data file itself; choose another name", path)
		}
		return store.RefuseDatabase(path)
	}
	return cmp.Or(show(c, parts[c.String("table")]...), draw(&d.Report, c.String("plot")))
}
