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
	var written []string // of each attempt
	for {
		found, err := db.store().Brief(ctx, runID)
		if err != nil {
			return err
		}
		going := follow && (found.State == Running || found.State == Pending)
		for i := max(0, len(written)-1); i < len(found.Attempts); i++ {
			attempt := found.Attempts[i]
			if i == len(written) {
				written = append(written, "")
				if len(found.Attempts) > 1 {
					notice.say("attempt %d, started at %s", i+1, attempt.StartedAt)
				}
			}
			log := wholeLines(attempt.Log, going && attempt.Ending == Running)
			if _, err := io.WriteString(w, table.Printable(unprinted(written[i], log), "\n\t")); err != nil {
				return err
			}
			written[i] = log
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
