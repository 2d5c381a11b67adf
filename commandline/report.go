package commandline

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/render/figure"
	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
)

// shortTable is how many rows of means people are shown when they asked for no report.
const shortTable = 40

func plotFlag(doc string) cli.Flag {
	return &cli.StringFlag{Name: "plot", Usage: doc, Action: func(_ *cli.Context, path string) error {
		if _, err := settings.PlotFormat(path); err != nil {
			return usage.Errorf("%w", err)
		}
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return usage.Errorf("cannot draw %s: %w", path, err)
		}
		return nil
	}}
}

func reportCommand() *cli.Command {
	command := &cli.Command{
		Name: "report", ArgsUsage: "[KIND] [SWEEP]", Usage: "print a table, and draw it",
		Flags: []cli.Flag{dbFlag(), formatFlag(), plotFlag("also draw the first report in `FILE`: .svg, .png, .pdf or .tex")},
		Description: describe("Without a kind, it prints the reports that `sweep run` did. SWEEP defaults to the one planned last.",
			"sweep report", "sweep report rates --plot rates.pdf"),
		Action: withDB(store.Read, func(c *cli.Context, db *store.Store) error {
			sweep, err := db.Sweep(c.Context, c.Args().First())
			kinds := settings.KindNames(report.Kinds())
			if _, near := suggest.Nearest(c.Args().First(), kinds); usage.Is(err) && near || c.NArg() > 1 {
				return usage.Errorf("there is no report %q%s", c.Args().First(), suggest.Hint(c.Args().First(), kinds))
			} else if err != nil {
				return err
			}
			return showOwnReports(c, db, sweep)
		}),
	}
	for _, kind := range report.Kinds() {
		command.Subcommands = append(command.Subcommands, kindCommand(kind))
	}
	return command
}

func kindCommand(kind settings.Kind) *cli.Command {
	var flags []cli.Flag
	for _, option := range kind.Options {
		switch option.Takes {
		case settings.PlotFile:
			flags = append(flags, plotFlag(option.Doc))
		case settings.Switch:
			flags = append(flags, &cli.BoolFlag{Name: option.Name, Usage: option.Doc, DisableDefaultText: true})
		case settings.Pairs:
			flags = append(flags, &cli.StringSliceFlag{Name: option.Name, Usage: option.Doc})
		default:
			flags = append(flags, &cli.StringFlag{Name: option.Name, Usage: option.Doc})
		}
	}
	return &cli.Command{
		Name: kind.Name, ArgsUsage: "[SWEEP]", Usage: kind.Usage, Flags: append(flags, dbFlag(), formatFlag()),
		Description: describe("SWEEP defaults to the one planned last.", "sweep report "+kind.Name+" "+kind.Example),
		Action: withSweep(store.Read, func(c *cli.Context, db *store.Store, sweep store.Sweep) error {
			options := settings.NewReport(kind.Name)
			for _, option := range kind.Options {
				if !c.IsSet(option.Name) {
					continue
				}
				texts := []string{c.String(option.Name)}
				if option.Takes == settings.Pairs {
					texts = c.StringSlice(option.Name)
				}
				for _, text := range texts {
					if err := option.Set(options, text); err != nil {
						return usage.Errorf("--%w", err)
					}
				}
			}
			made, err := report.Make(c.Context, db, sweep, options)
			if err != nil {
				return err
			}
			return showReports(c, made)
		}),
	}
}

func showOwnReports(c *cli.Context, db *store.Store, sweep store.Sweep) error {
	reports, err := report.Own(c.Context, db, sweep)
	if len(reports) == 0 {
		return err
	}
	first := reports[0]
	first.Plot = cmp.Or(c.String("plot"), first.Plot)
	if first.Kind == "means" && len(sweep.Settings.Reports) == 0 && !forPrograms(c) {
		first.Shorten(shortTable)
	}
	return errors.Join(showReports(c, reports...), err)
}

func showReports(c *cli.Context, reports ...*report.Report) error {
	var tables []*table.Table
	for _, r := range reports {
		tables = append(tables, r.Table)
	}
	err := show(c, tables...)
	for _, r := range reports {
		if forPrograms(c) {
			for _, note := range r.Table.Notes {
				notify(note)
			}
		}
		err = errors.Join(err, draw(r, r.Plot), r.Unmet)
	}
	return err
}

// draw does nothing without a path.
func draw(r *report.Report, path string) error {
	if path == "" {
		return nil
	}
	if err := r.Draw(path); err != nil {
		return err
	}
	say("drew %s", path)
	if panels := len(r.Figure.Panels); panels > figure.MaxPanels {
		say("of its %d panels, all but the first %d share the last; --where, --color and --panels choose others", panels, figure.MaxPanels-1)
	}
	return nil
}
