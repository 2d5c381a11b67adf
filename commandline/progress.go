package commandline

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"

	"github.com/sweep/sweep/internal/render/table"
	"github.com/sweep/sweep/sweep"
)

const barSteps = 1000

// progress shows how far the work has come: as a bar on a terminal, and else as occasional lines.
type progress struct {
	mu   sync.Mutex
	bar  *progressbar.ProgressBar // nil in a log
	stop func()
}

func showProgress(ctx context.Context, db *sweep.DB, names []string) *progress {
	ctx, cancel := context.WithCancel(ctx)
	p := &progress{}
	if isTerminal(os.Stderr) {
		p.bar = progressbar.NewOptions(barSteps, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(24),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd())
	}
	p.stop = func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		cancel()
		p.clear()
	}
	go func() {
		for start, took := time.Now(), time.Duration(0); ; {
			pause := min(10*time.Minute, 5*time.Second+time.Since(start)/2)
			if p.bar != nil {
				pause = 200 * time.Millisecond
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(max(pause, 20*took)): // counting a long queue must not slow the work
			}
			began := time.Now()
			if all, err := db.Status(ctx, names...); err == nil {
				p.update(ctx, all, len(names) > 0)
			}
			took = time.Since(began)
		}
	}()
	return p
}

// clear wipes the bar off its line. A terminal that has gone away is no reason to stop the work.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

func (p *progress) notice(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
	notify(text)
}

func (p *progress) update(ctx context.Context, all []sweep.Status, named bool) {
	var total, finished, failed int64
	var share, left float64
	known := true
	for _, s := range all {
		if named || !s.Cancelled && s.Pending+s.Running > 0 {
			total += s.Points + s.Later
			finished += s.Finished()
			failed += s.Failed
			share += s.Share * float64(s.Points+s.Later)
			left += s.SecondsLeft
			known = known && s.SecondsLeft >= 0
		}
	}
	text := fmt.Sprintf("%s of %s runs", humanize.Comma(finished), humanize.Comma(total))
	if failed > 0 {
		text += fmt.Sprintf(", %s failed", humanize.Comma(failed))
	}
	if known {
		text += ", " + table.Duration(float64(int64(left+1))) + " left"
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch share /= float64(total); {
	case ctx.Err() != nil || total == 0:
	case p.bar == nil:
		say("%s  %2.0f%% of the work, %s", time.Now().Format(time.DateTime), 100*share, text)
	default:
		p.bar.Describe(text)
		_ = p.bar.Set(min(barSteps-1, int(share*barSteps)))
	}
}
