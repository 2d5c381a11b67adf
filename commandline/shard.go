package commandline

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
)

func shardCommand() *cli.Command {
	return &cli.Command{
		Name: "shard", ArgsUsage: "SWEEP", Usage: "copy a sweep's pending runs into databases of equal cost",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "count", Usage: "make at most `COUNT` shards", DefaultText: "required"},
			&cli.StringFlag{Name: "dir", Value: "shards", Usage: "put them in `FOLDER`"}, dbFlag(), formatFlag(),
		},
		Description: describe("Work each off anywhere with `sweep --db SHARD resume`, and bring them back with `sweep merge`. The runs stay pending here.",
			"sweep shard rates --count 4 --dir shards"),
		Action: withSweep(store.Write, func(c *cli.Context, db *store.Store, sweep store.Sweep) error {
			count := c.Int("count")
			if count < 1 || count > store.MaxShards {
				return usage.Errorf("give a --count in [1, %d]", store.MaxShards)
			}
			if _, err := db.Recover(c.Context); err != nil {
				return err
			}
			shards, err := db.Shard(c.Context, sweep, count, func(i int) string {
				return filepath.Join(c.String("dir"), fmt.Sprintf("shard-%0*d.db", len(strconv.Itoa(count)), i+1))
			})
			if err != nil {
				return err
			} else if len(shards) == 0 {
				say("%s has no pending run", sweep.Name)
			}
			t := &table.Table{Columns: slices.Concat(table.Columns(table.Plain, "shard", "runs"), table.Columns(table.Measured, "cost"))}
			for _, shard := range shards {
				t.Add(shard.Path, shard.Runs, shard.Cost)
			}
			return show(c, t)
		}),
	}
}
