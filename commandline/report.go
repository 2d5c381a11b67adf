package commandline

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/figure"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/suggest"
	"github.com/sweep/sweep/internal/table"
	"github.com/sweep/sweep/internal/usage"
)

// shortTable is how many rows of means people are shown when they asked for no report.
const shortTable = 40

var reportHelp = map[string]struct{ usage, example string }{
	"rates":  {"fit a slope in each group, and compare it with theory", "--from 1e4 --format latex"},
	"grid":   {"pivot the means over two axes", "--rows r --cols n --plot grid.svg"},
	"best":   {"find the settings with the best mean", "--over schedule"},
	"curves": {"show a metric against the step", "--metric last_risk --plot curves.png"},
	"bounds": {"set each result beside the theorem's terms or the regret bound", "--format csv"},
	"means":  {"list the mean over seeds at each point", "--where 'n >= 1e4'"},
}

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
		Flags: []cli.Flag{dbFlag(), formatFlag(), plotFlag("also draw the first report in `FILE`: .svg, .png or .pdf")},
		Description: describe("Without a kind, it prints the reports that `sweep run` did. SWEEP defaults to the one planned last.",
			"sweep report", "sweep report rates --plot rates.pdf"),
		Action: withDB(store.Read, func(c *cli.Context, db *store.Store) error {
			sweep, err := db.Sweep(c.Context, c.Args().First())
			if _, near := suggest.Nearest(c.Args().First(), settings.Kinds); usage.Is(err) && near || c.NArg() > 1 {
				return usage.Errorf("there is no report %q%s", c.Args().First(), suggest.Hint(c.Args().First(), settings.Kinds))
			} else if err != nil {
				return err
			}
			return showOwnReports(c, db, sweep)
		}),
	}
	for _, kind := range settings.Kinds {
		command.Subcommands = append(command.Subcommands, kindCommand(kind))
	}
	return command
}

func kindCommand(kind string) *cli.Command {
	var flags []cli.Flag
	for _, option := range settings.Options(kind) {
		switch {
		case option.Name == "plot":
			flags = append(flags, plotFlag(option.Doc))
		case option.Switch:
			flags = append(flags, &cli.BoolFlag{Name: option.Name, Usage: option.Doc, DisableDefaultText: true})
		default:
			flags = append(flags, &cli.StringFlag{Name: option.Name, Usage: option.Doc})
		}
	}
	return &cli.Command{
		Name: kind, ArgsUsage: "[SWEEP]", Usage: reportHelp[kind].usage, Flags: append(flags, dbFlag(), formatFlag()),
		Description: describe("SWEEP defaults to the one planned last.", "sweep report "+kind+" "+reportHelp[kind].example),
		Action: withSweep(store.Read, func(c *cli.Context, db *store.Store, sweep store.Sweep) error {
			options := settings.Report{Kind: kind}
			for _, option := range settings.Options(kind) {
				if !c.IsSet(option.Name) {
					continue
				}
				if err := option.Set(&options, c.String(option.Name)); err != nil {
					return usage.Errorf("--%w", err)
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
	if first.Options.Plot = cmp.Or(c.String("plot"), first.Options.Plot); first.Options.Kind == "means" && len(sweep.Settings.Reports) == 0 && !forPrograms(c) {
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
		err = errors.Join(err, draw(r, r.Options.Plot), r.Unmet)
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
		say("it shows the first %d of %d panels; --where chooses others", figure.MaxPanels, panels)
	}
	return nil
}
