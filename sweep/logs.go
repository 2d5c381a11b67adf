package sweep

import (
	"context"
	"io"
	"strings"
	"time"

	"github.com/sweep/sweep/internal/render/table"
)

// WriteLog writes the log of each attempt at a run. With follow, it goes on until the run or ctx ends.
func (db *DB) WriteLog(ctx context.Context, w io.Writer, runID string, follow bool, notice Notice) error {
	var written []*logCopy // of each attempt
	for {
		found, err := db.store().Brief(ctx, runID)
		if err != nil {
			return err
		}
		going := follow && (found.State == Running || found.State == Pending)
		for i := max(0, len(written)-1); i < len(found.Attempts); i++ {
			attempt := found.Attempts[i]
			if i == len(written) {
				written = append(written, &logCopy{to: &table.PrintableWriter{To: w}})
				if len(found.Attempts) > 1 {
					notice.say("attempt %d, started at %s", i+1, attempt.StartedAt)
				}
			}
			own := written[i]
			if own.parts, err = db.store().WriteLongLog(ctx, own, found.RunID, attempt.ID, own.parts); err != nil {
				return err
			}
			if own.parts == 0 {
				if _, err := io.WriteString(own, wholeLines(attempt.Log, going && attempt.Ending == Running)); err != nil {
					return err
				}
				own.offset = 0
			}
		}
		if !going {
			return nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pollEvery):
		}
	}
}

// wholeLines ends a log's last line, or leaves it out if it may yet change.
func wholeLines(log string, growing bool) string {
	switch {
	case growing:
		return log[:strings.LastIndexByte(log, '\n')+1]
	case log != "" && !strings.HasSuffix(log, "\n"):
		return log + "\n"
	}
	return log
}

// A logCopy prints a log that grows, each byte once.
type logCopy struct {
	to              io.Writer
	parts           int
	offset, printed int
}

func (c *logCopy) Write(p []byte) (int, error) {
	fresh := p[min(len(p), max(0, c.printed-c.offset)):]
	c.offset += len(p)
	c.printed = max(c.printed, c.offset)
	_, err := c.to.Write(fresh)
	return len(p), err
}
