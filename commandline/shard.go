package commandline

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/sweep"
)

func shardCommand() *cli.Command {
	return &cli.Command{
		Name:      "shard",
		ArgsUsage: "SWEEP",
		Usage:     "copy a sweep's pending runs into databases of equal cost",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "count", Usage: "make at most `COUNT` shards", DefaultText: "required"},
			&cli.StringFlag{Name: "dir", Value: "shards", Usage: "put them in `FOLDER`"}, dbFlag(), formatFlag(),
		},
		Description: describe(
			"Work each off anywhere with `sweep --db SHARD resume`, and bring them back with `sweep merge`. The runs stay pending here.",
			"sweep shard rates --count 4 --dir shards",
		),
		Action: withSweep(sweep.OpenToWrite, func(c *cli.Context, db *sweep.DB, name string) error {
			shards, err := db.Shard(c.Context, name, c.Int("count"), c.String("dir"))
			if err != nil {
				return err
			} else if len(shards) == 0 {
				say("%s has no pending run", name)
			}
			t := &table.Table{Columns: slices.Concat(table.Columns(table.Plain, "shard", "runs"), table.Columns(table.Measured, "cost"))}
			for _, shard := range shards {
				t.Add(shard.Path, shard.Runs, shard.Cost)
			}
			return show(c, t)
		}),
	}
}
