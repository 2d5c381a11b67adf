package commandline

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/reports"
	"github.com/sweep/sweep/sweep"
)

func showCommand() *cli.Command {
	return &cli.Command{
		Name: "show", ArgsUsage: "RUN", Usage: "show one run: parameters, metrics, attempts, files, provenance and log",
		Flags:       []cli.Flag{dbFlag(), formatFlag()},
		Description: describe("RUN is the start of a run_id.", "sweep show 3fa9c2"),
		Action: withDB(sweep.OpenToRead, func(c *cli.Context, db *sweep.DB) error {
			run, err := reports.Describe(c.Context, db, c.Args().First())
			if err != nil {
				return err
			}

			switch options, _ := renderOptions(c); {
			case forPrograms(c):
				return show(c, run.Record)
			case run.Log == "":
				return show(c, run.Tables...)
			case options.Format != "table":
				log := &table.Table{Title: run.LogTitle, Columns: table.Columns(table.Plain, "log")}
				for line := range strings.Lines(run.Log) {
					log.Add(strings.TrimSuffix(line, "\n"))
				}
				return show(c, append(run.Tables, log)...)
			}
			if err = show(c, run.Tables...); err == nil {
				_, err = fmt.Printf("\n%s\n\n%s\n", run.LogTitle, strings.TrimSuffix(run.Log, "\n"))
			}
			return err
		}),
	}
}
