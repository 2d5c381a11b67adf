package sweep

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/sweep/sweep/internal/external/words"
	"github.com/sweep/sweep/internal/store"
	"github.com/sweep/sweep/internal/system/secret"
)

const notifyTimeout = time.Minute

// announce runs the notify command of each named sweep that has ended, or that a fault has halted. Its failure is only told.
func (db *DB) announce(ctx context.Context, names []string, fault error, notice Notice) {
	for _, name := range names {
		sweep, err := db.store().Sweep(ctx, name)
		if err != nil || sweep.Settings.Notify == nil || sweep.Partial {
			continue
		}
		if err := db.announceSweep(ctx, sweep, fault); err != nil && ctx.Err() == nil {
			notice.say("warning: the notify command of %s failed: %v", name, err)
		}
	}
}

func (db *DB) announceSweep(ctx context.Context, sweep store.Sweep, fault error) error {
	stages, err := db.Stages(ctx, sweep.Name)
	if err != nil {
		return err
	}
	all, err := db.Status(ctx, stages...)
	if err != nil {
		return err
	}
	ended := !slices.ContainsFunc(all, func(s Status) bool { return s.Pending+s.Running > 0 })
	own := all[slices.IndexFunc(all, func(s Status) bool { return s.Name == sweep.Name })]
	summary := fmt.Sprintf("%d done, %d diverged, %d failed", own.Done, own.Diverged, own.Failed)
	for _, stage := range all {
		if blocked := stage.Points - stage.Done - stage.Pending - stage.Running; stage.Name != sweep.Name && blocked > 0 {
			summary += fmt.Sprintf(", and %d without a result in %s", blocked, stage.Name)
		}
	}
	switch {
	case ended && fault == nil:
		summary = "finished: " + summary
	case fault != nil:
		summary = fmt.Sprintf("halted: %s, %d pending", summary, own.Pending+own.Running)
	default:
		return nil
	}
	planned, err := db.store().Provenance(ctx, sweep)
	if err != nil {
		return err
	}
	if news, err := db.store().ClaimNotice(ctx, sweep, summary); err != nil || !news {
		return err
	}
	filler := words.Filler{Params: map[string]any{"sweep": sweep.Name, "summary": summary}}
	args := filler.Command(sweep.Settings.Notify)
	var secrets []string
	for i, word := range args {
		args[i] = secret.VaultIn(db.store().Beside("runs")).UnsealText(word, &secrets)
	}
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = filepath.Dir(planned.SpecPath)
	cmd.WaitDelay = time.Second
	if said, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w %.300s", err, bytes.TrimSpace(said))
	}
	return nil
}
