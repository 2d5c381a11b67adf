package commandline

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/usage/suggest"
	"github.com/sweep/sweep/reports"
	"github.com/sweep/sweep/sweep"
)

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
		Action: withDB(sweep.OpenToRead, func(c *cli.Context, db *sweep.DB) error {
			name, err := db.Find(c.Context, c.Args().First())
			kinds := settings.KindNames(reports.Kinds())
			if _, near := suggest.Nearest(c.Args().First(), kinds); usage.Is(err) && near || c.NArg() > 1 {
				return usage.Errorf("there is no report %q%s", c.Args().First(), suggest.Hint(c.Args().First(), kinds))
			} else if err != nil {
				return err
			}
			return showOwnReports(c, db, name)
		}),
	}
	for _, kind := range reports.Kinds() {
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
		case settings.Quantities:
			flags = append(flags, &cli.GenericFlag{Name: option.Name, Usage: option.Doc, Value: &wordList{}})
		case settings.Pairs:
			flags = append(flags, &cli.StringSliceFlag{Name: option.Name, Usage: option.Doc})
		default:
			flags = append(flags, &cli.StringFlag{Name: option.Name, Usage: option.Doc})
		}
	}
	return &cli.Command{
		Name: kind.Name, ArgsUsage: "[SWEEP]", Usage: kind.Usage, Flags: append(flags, dbFlag(), formatFlag()),
		Description: describe("SWEEP defaults to the one planned last.", "sweep report "+kind.Name+" "+kind.Example),
		Action: withSweep(sweep.OpenToRead, func(c *cli.Context, db *sweep.DB, name string) error {
			if same, err := db.Find(c.Context, kind.Name); err == nil && same != name && !c.Args().Present() {
				say("this is the %s report of %s, the latest sweep; for the sweep named %[1]s, write `sweep report %[1]s %[1]s`",
					kind.Name, name)
			}
			options := reports.Options{Sweep: name, Kind: kind.Name}
			for _, option := range kind.Options {
				if !c.IsSet(option.Name) {
					continue
				}
				texts := []string{c.String(option.Name)}
				if option.Takes == settings.Pairs {
					texts = c.StringSlice(option.Name)
				}
				for _, text := range texts {
					options.Flags = append(options.Flags, reports.Flag{Name: option.Name, Text: text})
				}
			}
			if kind.Name == "curves" && forPrograms(c) && !c.IsSet("plot") && !c.IsSet("every-step") {
				options.Flags = append(options.Flags, reports.Flag{Name: "every-step", Text: "true"})
			}
			made, err := reports.Make(c.Context, db, options)
			if err != nil {
				return err
			}
			return showReports(c, made)
		}),
	}
}

func showOwnReports(c *cli.Context, db *sweep.DB, name string) error {
	all, err := reports.Own(c.Context, db, name, !forPrograms(c))
	if len(all) == 0 {
		return err
	}
	all[0].Plot = cmp.Or(c.String("plot"), all[0].Plot)
	return errors.Join(showReports(c, all...), err)
}

func showReports(c *cli.Context, all ...*reports.Report) error {
	var tables []*table.Table
	for _, r := range all {
		tables = append(tables, r.Table)
	}
	err := show(c, tables...)
	for _, r := range all {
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
func draw(r *reports.Report, path string) error {
	if path == "" {
		return nil
	}
	if err := r.Draw(path); err != nil {
		return err
	}
	say("drew %s", path)
	if crowding := r.Crowding(); crowding != "" {
		notify(crowding)
	}
	return nil
}
