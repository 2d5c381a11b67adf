package commandline

import (
	"cmp"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/solver"
)

func solversCommand() *cli.Command {
	return &cli.Command{
		Name: "solvers", ArgsUsage: "[NAME]", Usage: "list the solvers, or one's parameters with their defaults",
		Flags:       []cli.Flag{formatFlag()},
		Description: describe("", "sweep solvers sgd"),
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				s, err := solver.Lookup(c.Args().First())
				if err != nil {
					return usage.Errorf("%w", err)
				}
				return show(c, parameters(s.Describe()))
			}
			t := &table.Table{
				Columns: table.Columns(table.Plain, "solver", "version", "summary"),
				Notes:   []string{"`sweep solvers NAME` lists a solver's parameters."},
			}
			for _, s := range solver.All() {
				t.Add(s.Describe().Name, s.Describe().Version, s.Describe().Summary)
			}
			return show(c, t)
		},
	}
}

func parameters(info solver.Info) *table.Table {
	t := &table.Table{
		Title:   info.Name + ": " + info.Summary,
		Columns: table.Columns(table.Plain, "parameter", "default", "values", "meaning"),
	}
	for _, p := range info.Params {
		var fallback any
		if p.Required {
			fallback = table.Absent("required")
		} else if p.Default != nil {
			fallback = value.Text(p.Default)
		}
		values := cmp.Or(map[solver.Kind]string{solver.Whole: "whole number", solver.Bool: "true or false"}[p.Kind], string(p.Kind))
		if len(p.Words) > 0 {
			values = strings.Join(p.Words, ", ")
		} else if p.Range != nil {
			values += " in " + p.Range.String()
		}
		t.Add(p.Name, fallback, values, p.Doc)
	}
	if info.Metrics != nil {
		t.Notes = []string{"Metrics: " + strings.Join(info.Metrics, ", ") + "."}
	}
	return t
}
