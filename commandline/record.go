package commandline

import (
	"errors"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/sweep"
)

func recordCommand() *cli.Command {
	return &cli.Command{
		Name: "record", ArgsUsage: "NAME [name=value ...] [-- PROGRAM...]",
		Usage: "run one program in the foreground, and track it under a sweep",
		Flags: []cli.Flag{
			argsFlag(), acceptFlag(),
			&cli.BoolFlag{Name: "stdin", Usage: "read one run from stdin, as the Python package sends it", DisableDefaultText: true},
			programFlag(), dbFlag(),
		},
		Description: describe("The program is started and read as in a grid. Each call makes a new run, even with the same parameters.",
			"sweep record tries lr=0.1 -- python3 train.py {args}"),
		Action: func(c *cli.Context) error {
			recording, err := recordingOf(c)
			if err != nil {
				return err
			}
			recording.AcceptChanges = c.Bool("accept-changes")
			return withDB(sweep.Open, func(c *cli.Context, db *sweep.DB) error { return record(c, db, recording) })(c)
		},
	}
}

func recordingOf(c *cli.Context) (*sweep.Recording, error) {
	switch program := programOf(c); {
	case c.Bool("stdin") && (program != nil || c.NArg() > 1):
		return nil, usage.Errorf("with --stdin, the parameters are its first line, and there is no program")
	case c.Bool("stdin"):
		return sweep.RecordStream(os.Stdin, os.Stdout)
	case program == nil:
		return nil, usage.Errorf("give the program after --, as in: sweep record tries lr=0.1 -- python3 train.py {args}")
	default:
		hintAtOwnFlags(c, program)
		return sweep.RecordProgram(c.Context, sweep.Source{Program: program, Args: c.String("args"), Words: c.Args().Tail()},
			os.Stdout, os.Stderr)
	}
}

func record(c *cli.Context, db *sweep.DB, recording *sweep.Recording) error {
	defer finishWhatever()()
	for _, note := range recording.Notes {
		say("note: %s", note)
	}
	recorded, err := db.Record(c.Context, c.Args().First(), recording, notify)
	for _, warning := range recorded.Warnings {
		say("warning: %s", warning)
	}
	if err != nil || c.Bool("stdin") {
		return err
	}
	say("recorded run %.10s in %s: %s", recorded.RunID, c.Args().First(), recorded.State)
	if recorded.State == sweep.Failed {
		return errors.New(recorded.Error)
	}
	return nil
}
