package commandline

import (
	"cmp"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/reports"
)

func dataCommand() *cli.Command {
	return &cli.Command{
		Name: "data", ArgsUsage: "FILE", Usage: "show how a data file is read, its spectrum, and estimates of r and ν",
		Flags: append(
			layoutFlags(),
			&cli.StringFlag{Name: "target", Usage: "the `COLUMN` to predict: its name, its number from 1, or last"},
			&cli.StringSliceFlag{Name: "ignore", Usage: "leave out these `COLUMNS`, separated by commas; may be repeated"},
			&cli.BoolFlag{
				Name:  "standardize",
				Value: true,
				Usage: "scale the columns and add an intercept; turn off with --standardize=false",
			},
			&cli.IntFlag{Name: "features", Usage: "map rows to `COUNT` random Fourier features", DefaultText: "none"},
			&cli.Float64Flag{
				Name:        "bandwidth",
				Usage:       "the `WIDTH` of their Gaussian kernel",
				DefaultText: "the median distance between rows",
			},
			&cli.StringFlag{
				Name:  "table",
				Usage: "print only `PART`, in full: summary, columns or spectrum (default: all, or summary for csv and json)",
			},
			plotFlag("also draw the spectrum and the effective dimension in `FILE`: .svg, .png, .pdf or .tex"),
			formatFlag(),
		),
		Description: describe("The flags are the data parameters of a spec, so this shows what a sweep will see.",
			"sweep data sample.csv --target y --plot spectrum.svg"),
		Action: data,
	}
}

func data(c *cli.Context) error {
	part := c.String("table")
	switch {
	case c.IsSet("bandwidth") && (!(c.Float64("bandwidth") > 0) || c.Int("features") == 0):
		return usage.Errorf("--bandwidth must be positive, and needs --features")
	case !slices.Contains([]string{"", "summary", "columns", "spectrum"}, part):
		return usage.Errorf("--table is %q, but must be summary, columns or spectrum", part)
	}
	d, err := reports.DescribeData(c.Context, reports.DataOptions{
		Path: c.Args().First(), Target: c.String("target"), Ignore: listFlag(c, "ignore"), Layout: layoutOf(c),
		Raw: !c.Bool("standardize"), Features: c.Int("features"), Bandwidth: c.Float64("bandwidth"), Brief: part == "",
	})
	if err != nil {
		return err
	}
	for _, warning := range d.Warnings {
		say("warning: %s", warning)
	}
	tables := []*reports.Table{d.Table, d.Columns, d.Spectrum}
	switch {
	case part == "columns":
		tables = tables[1:2]
	case part == "spectrum":
		tables = tables[2:]
	case forPrograms(c):
		tables = []*reports.Table{d.Summary}
	case part == "summary":
		tables = tables[:1]
	}
	return cmp.Or(show(c, tables...), draw(d.Report, c.String("plot")))
}
