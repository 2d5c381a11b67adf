package commandline

import (
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/sweep"
)

// taskCommand is what the batch script runs. Each job has its own copy of the program, so this is no promise to users.
func taskCommand() *cli.Command {
	return &cli.Command{
		Name: "task", ArgsUsage: "SHARD", Hidden: true, Flags: []cli.Flag{&cli.StringFlag{Name: "files"}},
		Action: func(c *cli.Context) error {
			defer finishWhatever()()
			return sweep.RunTask(c.Context, c.Args().First(), func(db *sweep.DB, cores int) error {
				return work(c.Context, db, sweep.WorkOptions{Workers: cores, FileDir: c.String("files")})
			}, notify)
		},
	}
}
