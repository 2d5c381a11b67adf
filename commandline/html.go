package commandline

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/reports"
	"github.com/sweep/sweep/sweep"
)

func htmlCommand() *cli.Command {
	return &cli.Command{
		Name: "html", ArgsUsage: "[SWEEP...]", Usage: "write one self-contained page, to send to a co-author",
		Flags: []cli.Flag{
			dbFlag(),
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "the `FILE` to write"},
			&cli.GenericFlag{
				Name:  "report",
				Value: &wordList{},
				Usage: "show a `REPORT` such as 'law --x N,D' in place of the sweep's own; may be repeated",
			},
		},
		Description: describe("It holds the status, reports, plots, failures and provenance of every sweep by default.",
			"sweep html --output results.html"),
		Action: withDB(sweep.OpenToRead, func(c *cli.Context, db *sweep.DB) error {
			path := c.String("output")
			if path == "" {
				return errNoOutput
			}
			names, err := namedSweeps(c, db)
			if err != nil {
				return err
			}
			var wanted []reports.Options
			for _, text := range *c.Generic("report").(*wordList) {
				options, err := readReport(text)
				if err != nil {
					return usage.Errorf("--report %q: %w", text, err)
				}
				wanted = append(wanted, options)
			}
			problems, err := reports.WritePageWith(c.Context, db, path, wanted, names...)
			if err != nil {
				return err
			}
			say("wrote %s", path)
			return problems
		}),
	}
}

// A wordList is a flag that may be repeated, and whose values may hold commas.
type wordList []string

func (l *wordList) Set(text string) error {
	*l = append(*l, text)
	return nil
}

func (l *wordList) String() string { return strings.Join(*l, ",") }

// readReport reads what would follow `sweep report`.
func readReport(text string) (options reports.Options, err error) {
	words, err := shellquote.Split(text)
	if err != nil || len(words) == 0 {
		return options, cmp.Or(err, errors.New("name a report"))
	}
	kind, err := report.KindNamed(words[0])
	if err != nil {
		return options, err
	}
	options.Kind = kind.Name
	flags := flag.NewFlagSet(kind.Name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, option := range kind.Options {
		declare := flags.Func
		if option.Takes == settings.Switch {
			declare = flags.BoolFunc
		}
		declare(option.Name, option.Doc, func(text string) error {
			options.Flags = append(options.Flags, reports.Flag{Name: option.Name, Text: text})
			return nil
		})
	}
	if err := flags.Parse(words[1:]); err != nil || flags.NArg() == 0 {
		return options, err
	}
	return options, fmt.Errorf("%q is no flag; name the sweep outside --report", flags.Arg(0))
}
