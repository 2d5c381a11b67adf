package sweep

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/sweep/sweep/internal/external/program"
	"github.com/sweep/sweep/internal/external/project"
	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/run/settings"
	"github.com/sweep/sweep/internal/system/secret"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/internal/work/execute"
	"github.com/sweep/sweep/internal/work/schedule"
	"github.com/sweep/sweep/solver"
)

// RecordStream prepares a run that the parent process reports, as the Python package does.
//
// The first line of the input is the parameters, as JSON. The answer is the run's id and folder. Metrics and the log
// then follow as from a program. A line of a NUL, "read" and a JSON object gives the digests of files that it has read. The last
// line is a NUL and then "done", "stopped", or "failed" with the error.
func RecordStream(input io.Reader, answer io.Writer) (*Recording, error) {
	lines := bufio.NewReaderSize(input, 1<<20)
	first, _ := lines.ReadSlice('\n')
	params, err := value.ParseObject(string(first))
	if err != nil {
		return nil, usage.Errorf("the first line of stdin must be the parameters, as a JSON object of up to 1 MiB: %w", err)
	}
	secret.Of(os.Environ()).MaskValues(params)
	dir, err := os.Getwd()
	setup := &run.Setup{Solver: "recorded", Version: 1, Dir: dir, Fit: settings.Fit{X: "n", Metric: "excess_risk"}}
	return &Recording{
		member: run.Member{Setup: setup, Params: params, ParamsJSON: value.JSON(params), Cost: 1},
		solve: func(ctx context.Context, where solver.Run, p *project.Project, feed *execute.Feed) (solver.Result, error) {
			fmt.Fprintln(answer, value.JSON(map[string]any{"run_id": where.ID, "run_dir": where.FileDir}))
			reads := run.Files{}
			defer func() { feed.Read(p.Reported(reads)) }()
			return follow(ctx, feed, lines, reads)
		},
	}, err
}

func follow(ctx context.Context, live solver.Live, input *bufio.Reader, reads run.Files) (solver.Result, error) {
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

	out, last, err := program.Follow(ctx, program.Call{OnLog: live.Log, OnPoint: live.Checkpoint}, input, reads)
	result := solver.Result{
		Metrics: out.Metrics, Curve: out.Curve, Log: out.Log, Warnings: out.Warnings, Diverged: execute.AnyNotFinite(out.Metrics),
	}
	switch ending, reason, _ := strings.Cut(last, " "); {
	case ending == Done:
		return result, nil
	case ending == Stopped:
		return result, schedule.ErrStopped
	case ending != "":
		return result, errors.New(reason)
	}
	return result, cmp.Or(err, schedule.ErrLost)
}
