package commandline

import (
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/sweep"
)

// layoutFlags settle what a table's file leaves open.
func layoutFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{
			Name:        "header",
			Usage:       "the first row names the columns; --header=false if it does not",
			DefaultText: "told from the file",
		},
		&cli.StringFlag{Name: "separator", Usage: "the `MARK` between cells: one character, or comma, semicolon, tab or space"},
		&cli.IntFlag{Name: "skip-rows", Aliases: []string{"skip_rows"}, Usage: "pass over the first `COUNT` lines", DefaultText: "none"},
		&cli.StringFlag{Name: "decimal", Usage: "the decimal `MARK`, where the file leaves it open: point or comma"},
	}
}

func layoutOf(c *cli.Context) sweep.Layout {
	l := sweep.Layout{Separator: c.String("separator"), SkipRows: c.Int("skip-rows"), Decimal: c.String("decimal")}
	if c.IsSet("header") {
		l.Header = new(c.Bool("header"))
	}
	return l
}
