package commandline

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/formats/dataset"
	"github.com/sweep/sweep/internal/usage"
)

// layoutFlags settle what a table's file leaves open.
func layoutFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "header", Usage: "the first row names the columns; --header=false if it does not", DefaultText: "told from the file"},
		&cli.StringFlag{Name: "separator", Usage: "the `MARK` between cells: one character, or comma, semicolon, tab or space"},
		&cli.IntFlag{Name: "skip-rows", Aliases: []string{"skip_rows"}, Usage: "pass over the first `COUNT` lines", DefaultText: "none"},
		&cli.StringFlag{Name: "decimal", Usage: "the decimal `MARK`, where the file leaves it open: point or comma"},
	}
}

func layoutOf(c *cli.Context) (l dataset.Layout, err error) {
	l = dataset.Layout{SkipRows: c.Int("skip-rows"), Decimal: strings.ToLower(c.String("decimal"))}
	if c.IsSet("header") {
		l.Header = new(c.Bool("header"))
	}
	l.Separator, err = dataset.ParseSeparator(c.String("separator"))
	switch {
	case err != nil:
		return l, usage.Errorf("--%w", err)
	case l.SkipRows < 0:
		return l, usage.Errorf("--skip-rows is %d, but must not be negative", l.SkipRows)
	case !slices.Contains([]string{"", "point", "comma"}, l.Decimal):
		return l, usage.Errorf("--decimal is %q, but must be point or comma", l.Decimal)
	}
	return l, nil
}
