package commandline

import (
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/store"
)

const followEvery = 300 * time.Millisecond

func logsCommand() *cli.Command {
	return &cli.Command{
		Name: "logs", ArgsUsage: "RUN", Usage: "print a run's log, also while it runs",
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "keep printing until the run ends", DisableDefaultText: true}, dbFlag()},
		Description: describe("It prints the log of each attempt. Lines of metrics are in the curves, and not here.", "sweep logs 3fa9c2 --follow"),
		Action:      withDB(store.Read, printLogs),
	}
}

func printLogs(c *cli.Context, db *store.Store) error {
	var printed []string // of each attempt
	for {
		run, err := db.Brief(c.Context, c.Args().First())
		if err != nil {
			return err
		}
		going := c.Bool("follow") && (run.State == store.Running || run.State == store.Pending)
		for i := max(0, len(printed)-1); i < len(run.Attempts); i++ {
			if i == len(printed) {
				printed = append(printed, "")
				if len(run.Attempts) > 1 {
					say("attempt %d, started at %s", i+1, run.Attempts[i].StartedAt)
				}
			}
			log := run.Attempts[i].Log
			if going && run.Attempts[i].Ending == store.Running { // its last line may yet change
				log = log[:strings.LastIndexByte(log, '\n')+1]
			} else if log != "" && !strings.HasSuffix(log, "\n") {
				log += "\n"
			}
			if _, err := fmt.Print(table.Printable(unprinted(printed[i], log), "\n\t")); err != nil {
				return err
			}
			printed[i] = log
		}
		if !going {
			return nil
		}
		select {
		case <-c.Done():
			return nil
		case <-time.After(followEvery):
		}
	}
}

// unprinted returns what a log has gained. A long one has lost its middle meanwhile, so it is found by the end of what was printed.
func unprinted(printed, log string) string {
	if rest, grew := strings.CutPrefix(log, printed); grew {
		return rest
	}
	const enough = 2000
	if at := strings.LastIndex(log, printed[max(0, len(printed)-enough):]); at >= 0 {
		return log[at+min(len(printed), enough):]
	}
	same := 0
	for same < min(len(log), len(printed)) && log[same] == printed[same] {
		same++
	}
	return log[strings.LastIndexByte(log[:same], '\n')+1:]
}
