package commandline

import (
	"encoding/csv"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report/listing"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
)

const usualRuns = 50

func runsCommand() *cli.Command {
	return &cli.Command{
		Name: "runs", ArgsUsage: "[SWEEP]", Usage: "list a sweep's runs",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "where", Usage: "keep the runs that meet a `CONDITION` on parameters, metrics, state or tag"},
			&cli.StringFlag{Name: "sort", Usage: "sort by `NAME`; -NAME puts the largest first"},
			&cli.StringSliceFlag{Name: "columns", Usage: "show these `NAMES`, separated by commas"},
			&cli.IntFlag{Name: "limit", Usage: "show at most `COUNT` runs; 0 for all", DefaultText: "50, or all for csv and json"},
			dbFlag(), formatFlag(),
		},
		Description: describe("A run that is still going shows the last point of its curve.", "sweep runs --where 'lr < 1/100 and state = done' --sort=-accuracy --limit 10"),
		Action:      withSweep(store.Read, listRuns),
	}
}

// listFlag returns the items of a flag that takes names between commas, and may be repeated.
func listFlag(c *cli.Context, name string) (items []string, err error) {
	for _, list := range c.StringSlice(name) {
		reader := csv.NewReader(strings.NewReader(list))
		reader.TrimLeadingSpace = true
		names, err := reader.Read()
		if err != nil {
			return nil, usage.Errorf("--%s %s: %w", name, list, err)
		}
		items = append(items, names...)
	}
	return items, nil
}

func listRuns(c *cli.Context, db *store.Store, sweep store.Sweep) (err error) {
	o := listing.Options{Where: c.String("where"), Sort: c.String("sort"), Limit: c.Int("limit")}
	switch {
	case o.Limit < 0:
		return usage.Errorf("--limit is %d, but must not be negative", o.Limit)
	case !c.IsSet("limit") && !forPrograms(c):
		o.Limit = usualRuns
	case o.Limit == 0:
		o.Limit = math.MaxInt32
	}
	if o.Columns, err = listFlag(c, "columns"); err != nil {
		return err
	}
	page, err := listing.List(c.Context, db, sweep, o)
	if err != nil {
		return err
	}
	t := page.Table
	t.Title = sweep.Name + ": " + value.Count(page.Matches, "run")
	if o.Where != "" {
		t.Title += " of " + humanize.Comma(sweep.Points) + ", where " + o.Where
	}
	if int64(len(t.Rows)) < page.Matches {
		t.Notes = []string{"These are the first " + humanize.Comma(int64(len(t.Rows))) + "; --limit 0 shows all."}
	}
	t.Columns[0].Style = table.ID
	return show(c, t)
}
