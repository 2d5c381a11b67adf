package commandline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/internal/report"
	"github.com/sweep/sweep/internal/shell"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/usage"
	"github.com/sweep/sweep/internal/value"
	"github.com/sweep/sweep/internal/work/schedule"
	"github.com/sweep/sweep/sweep"
)

func workersFlag() cli.Flag {
	return &cli.IntFlag{
		Name: "workers", Usage: "work on `COUNT` runs at once", DefaultText: "the usable cores",
		Action: func(_ *cli.Context, workers int) error {
			if workers < 1 || workers > schedule.MaxSlots {
				return usage.Errorf("--workers is %d, but must lie in [1, %d]", workers, schedule.MaxSlots)
			}
			return nil
		},
	}
}

// work works off the queue with progress on stderr, and says how that ended.
func work(ctx context.Context, db *store.Store, options sweep.WorkOptions) error {
	defer finishWhatever()()
	start, progress := time.Now(), showProgress(ctx, db, options.Sweeps)
	options.Notice = progress.notice
	done, err := (*sweep.DB)(db).Work(ctx, options)
	progress.stop()
	if total := done.Done + done.Diverged + done.Failed + done.Pruned + done.Stopped; total > 0 {
		say("finished %s in %s: %s done, %s diverged, %s failed%s", value.Count(total, "run"), table.Duration(time.Since(start).Seconds()),
			humanize.Comma(done.Done), humanize.Comma(done.Diverged), humanize.Comma(done.Failed), ifAny(done.Pruned, "pruned")+ifAny(done.Stopped, "stopped"))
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
		s.Partial, s.Idle = false, false // neither is news here
		if s.Pending > 0 {
			for _, remark := range report.StatusRemarks(s) {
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

// failures returns an error that lists the commonest causes, if runs of the named sweeps have failed.
func failures(ctx context.Context, db *store.Store, names []string) (failed error) {
	const listed = 5
	for _, name := range names {
		sweep, err := db.Sweep(ctx, name)
		if err != nil {
			return err
		}
		causes, err := db.Failures(ctx, sweep, listed)
		if err != nil {
			return err
		}
		text := fmt.Sprintf("runs of %s have failed; `sweep retry %s` queues them again", name, shell.Quote(name))
		for _, cause := range causes {
			text += fmt.Sprintf("\n  %s (see `sweep show %.10s`): %s", value.Count(cause.Runs, "run"), cause.RunID, cause.Error)
		}
		if len(causes) > 0 {
			failed = errors.Join(failed, errors.New(text))
		}
	}
	return failed
}
