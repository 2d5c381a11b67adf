package commandline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"al.essio.dev/pkg/shellescape"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/sweep"
)

func workersFlag() cli.Flag {
	return &cli.IntFlag{
		Name: "workers", Usage: "work on `COUNT` runs at once", DefaultText: "the usable cores",
		Action: func(_ *cli.Context, workers int) error {
			if workers < 1 || workers > sweep.MaxWorkers {
				return usage.Errorf("--workers is %d, but must lie in [1, %d]", workers, sweep.MaxWorkers)
			}
			return nil
		},
	}
}

// work works off the queue with progress on stderr, and says how that ended.
func work(ctx context.Context, db *sweep.DB, options sweep.WorkOptions) error {
	defer finishWhatever()()
	start := time.Now()
	progress := showProgress(ctx, db, options.Sweeps)
	options.Notice = progress.notice
	done, err := db.Work(ctx, options)
	progress.stop()
	if total := done.Done + done.Diverged + done.Failed + done.Pruned + done.Stopped; total > 0 {
		say("finished %s in %s: %s done, %s diverged, %s failed%s", value.Count(total, "run"), table.Duration(time.Since(start).Seconds()),
			humanize.Comma(done.Done), humanize.Comma(done.Diverged), humanize.Comma(done.Failed), ifAny(done.Pruned,
				"pruned")+ifAny(done.Stopped, "stopped"))
	} else if err == nil {
		say("nothing to compute")
	}
	if ctx.Err() != nil {
		say("interrupted; the other runs are pending, and `sweep resume` goes on from here")
	}
	if err != nil {
		return err
	}
	all, err := db.Status(ctx, options.Sweeps...)
	for _, s := range all {

		if s.Pending > 0 {
			for _, remark := range s.Obstacles {
				say("%s: %s", s.Name, remark)
			}
		}
	}
	return err
}

func ifAny(count int64, state string) string {
	if count == 0 {
		return ""
	}
	return ", " + humanize.Comma(count) + " " + state
}

// listedMessages is how many of a sweep's errors, and of its warnings, are repeated after the work.
const listedMessages = 5

// failures returns an error that lists the commonest causes, if runs of the named sweeps have failed.
func failures(ctx context.Context, db *sweep.DB, names []string) (failed error) {
	stages, err := db.Stages(ctx, names...)
	if err != nil {
		return err
	}
	for _, name := range stages {
		causes, err := db.Failures(ctx, name, listedMessages)
		if err != nil {
			return err
		}
		text := fmt.Sprintf("runs of %s have failed; `sweep retry %s` queues them again", name, shellescape.Quote(name))
		if !slices.Contains(names, name) {
			text += ", and until then their followers are blocked"
		}
		for _, cause := range causes {
			text += fmt.Sprintf("\n  %s (see `sweep show %.10s`): %s", value.Count(cause.Runs, "run"), cause.RunID, cause.Text)
		}
		if len(causes) > 0 {
			failed = errors.Join(failed, errors.New(text))
		}
	}
	return failed
}

// sayWarnings repeats what the runs of some sweeps were warned of, such as output that could not be read.
func sayWarnings(ctx context.Context, db *sweep.DB, names []string) error {
	for _, name := range names {
		warnings, err := db.RunWarnings(ctx, name, listedMessages)
		if err != nil {
			return err
		}
		for _, w := range warnings {
			say("warning on %s (see `sweep show %.10s`): %s", value.Count(w.Runs, "run"), w.RunID, strings.ReplaceAll(w.Text, "\n", "; "))
		}
	}
	return nil
}
