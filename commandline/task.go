package commandline

import (
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/work/schedule"
	"github.com/sweep/sweep/internal/work/slurm"
	"github.com/sweep/sweep/sweep"
)

// taskCommand is what the batch script runs. Each job has its own copy of the program, so this is no promise to users.
func taskCommand() *cli.Command {
	return &cli.Command{
		Name: "task", ArgsUsage: "SHARD", Hidden: true, Flags: []cli.Flag{&cli.StringFlag{Name: "files"}},
		Action: func(c *cli.Context) error {
			defer finishWhatever()()
			return slurm.RunTask(c.Context, c.Args().First(), func(db *store.Store) error {
				return work(c.Context, db, sweep.WorkOptions{Workers: min(slurm.Cores(), schedule.MaxSlots), FileDir: c.String("files")})
			}, notify)
		},
	}
}
