package commandline

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/external/program"
	"github.com/sweep/sweep/internal/plan/identity"
	"github.com/sweep/sweep/internal/plan/spec"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/internal/work/schedule"
	"github.com/sweep/sweep/solver"
)

func recordCommand() *cli.Command {
	return &cli.Command{
		Name: "record", ArgsUsage: "NAME [name=value ...] [-- PROGRAM...]", Usage: "run one program in the foreground, and track it under a sweep",
		Flags: []cli.Flag{
			argsFlag(), &cli.BoolFlag{Name: "stdin", Usage: "read one run from stdin, as the Python package sends it", DisableDefaultText: true},
			programFlag(), dbFlag(),
		},
		Description: describe("The program is started and read as in a grid. Each call makes a new run, even with the same parameters.",
			"sweep record tries lr=0.1 -- python3 train.py {args}"),
		Action: func(c *cli.Context) error {
			prepare := recordProgram
			if c.Bool("stdin") {
				prepare = recordStdin
			}
			r, err := prepare(c)
			if err != nil {
				return err
			}
			return withDB(store.Create, r.track)(c)
		},
	}
}

// A recording is a run that is about to be tracked.
type recording struct {
	member store.Member
	solve  func(context.Context, solver.Run) (solver.Result, error)
}

func recordProgram(c *cli.Context) (r recording, err error) {
	if programOf(c) == nil {
		return r, usage.Errorf("give the program after --, as in: sweep record tries lr=0.1 -- python3 train.py {args}")
	}
	loaded, err := spec.Load(spec.Source{Text: programSpec(programOf(c), c.String("args")), Words: c.Args().Tail()})
	if err != nil {
		return r, err
	}
	_, err = loaded.Expand(c.Context, func(point spec.Point) (err error) {
		if r.member.Setup != nil {
			return usage.Errorf("record makes one run, so give each name one value; `sweep run` takes several")
		}
		for _, note := range point.Task.Notes {
			say("note: %s", note)
		}
		r.member, err = identity.NewResolver(loaded.Dir, nil).Member(point)
		return err
	})
	r.solve = func(ctx context.Context, run solver.Run) (solver.Result, error) {
		run.Seat, run.Grace = &solver.Seat{Stdout: os.Stdout, Stderr: os.Stderr}, foregroundGrace
		return schedule.Solve(ctx, r.member.Setup, r.member.ParamsJSON, run)
	}
	return r, err
}

// foregroundGrace is how long a program may take to end after Ctrl-C. A second one ends it at once.
const foregroundGrace = 30 * time.Second

// recordStdin reads the parameters from the first line, and answers with the run's id and folder. Metrics and the log
// follow as from a program. The last line is a NUL and then "done", "stopped", or "failed" with the error.
func recordStdin(c *cli.Context) (r recording, err error) {
	if programOf(c) != nil || c.NArg() > 1 {
		return r, usage.Errorf("with --stdin, the parameters are its first line, and there is no program")
	}
	input := bufio.NewReaderSize(os.Stdin, 1<<20)
	line, _ := input.ReadSlice('\n')
	params, err := value.ParseObject(string(line))
	if err != nil {
		return r, usage.Errorf("the first line of stdin must be the parameters, as a JSON object of up to 1 MiB: %w", err)
	}
	dir, err := os.Getwd()
	setup := &store.Setup{Solver: "recorded", Version: 1, Dir: dir, Fit: settings.Fit{X: "n", Metric: "excess_risk"}}
	r.member = store.Member{Setup: setup, Params: params, ParamsJSON: value.JSON(params), Cost: 1}
	r.solve = func(ctx context.Context, run solver.Run) (solver.Result, error) {
		fmt.Println(value.JSON(map[string]any{"run_id": run.ID, "run_dir": run.FileDir}))
		return follow(ctx, run.Live, input)
	}
	return r, err
}

func follow(ctx context.Context, live solver.Live, input *bufio.Reader) (solver.Result, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// A fork of the sender may keep stdin open after the sender has died.
	go func(parent int) {
		for ctx.Err() == nil && os.Getppid() == parent {
			time.Sleep(time.Second)
		}
		time.Sleep(time.Second) // for what it had sent
		cancel(schedule.ErrLost)
	}(os.Getppid())
	call := program.Call{OnLog: live.Log, OnPoint: func(p program.Point) {
		live.Checkpoint(solver.Checkpoint{Step: p.Step, Metric: p.Metric, Value: p.Value})
	}}
	out, last, err := program.Follow(ctx, call, input)
	result := solver.Result{Metrics: out.Metrics, Log: out.Log, Warnings: out.Warnings, Diverged: schedule.AnyNotFinite(out.Metrics)}
	for _, p := range out.Curve {
		result.Curve = append(result.Curve, solver.Checkpoint{Step: p.Step, Metric: p.Metric, Value: p.Value})
	}
	switch ending, reason, _ := strings.Cut(last, " "); {
	case ending == store.Done:
		return result, nil
	case ending == store.Stopped:
		return result, schedule.ErrStopped
	case ending != "":
		return result, errors.New(reason)
	}
	return result, cmp.Or(err, schedule.ErrLost)
}

func (r recording) track(c *cli.Context, db *store.Store) error {
	defer finishWhatever()()
	if _, err := db.Recover(c.Context); err != nil {
		return err
	}
	worker, err := db.Join(c.Context, 0)
	if err != nil {
		return err
	}
	defer worker.Leave()
	dir := r.member.Setup.Dir
	project, err := db.Project(c.Context, dir, r.member.Setup.Command, nil)
	if err != nil {
		return err
	}
	code := project.Take()
	if err := db.SaveProject(c.Context, project, code); err != nil {
		return err
	}
	if earlier, err := db.Sweep(c.Context, c.Args().First()); err == nil && earlier.Settings.Snapshot != "" && earlier.Settings.Snapshot != code.ID {
		say("note: the project's files have changed since the last run of %s, and reports pool its runs all the same; another name keeps them apart", earlier.Name)
	}
	claim, err := worker.Begin(c.Context, c.Args().First(), r.member, store.NewProvenance(c.Context, dir, c.Args().Tail()), code.ID)
	if err != nil {
		return err
	}
	finish, err := schedule.Track(c.Context, worker, claim, code.ID, func(ctx context.Context, live solver.Live) (solver.Result, error) {
		return r.solve(ctx, solver.Run{ID: claim.RunID, SpecDir: dir, FileDir: db.Folder(claim.RunID), Live: live})
	})
	if err != nil {
		return err
	}
	project.Take()
	if len(project.Written) > 0 {
		err = db.SaveProject(context.WithoutCancel(c.Context), project, nil)
	}
	for _, warning := range finish.Result.Warnings {
		say("warning: %s", warning)
	}
	if c.Bool("stdin") {
		return err
	}
	say("recorded run %.10s in %s: %s", claim.RunID, c.Args().First(), finish.Ending)
	if finish.Ending == store.Failed {
		return errors.Join(err, errors.New(finish.Error))
	}
	return err
}
