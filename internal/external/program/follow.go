package program

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/sweep/sweep/internal/run"
)

// Follow reads metrics and a log from a process that is not ours, as if that were a program's stdout.
// It adds to reads the files that the process names. It returns the rest of the first other line that starts with a NUL,
// or nothing if the input or ctx ends first.
func Follow(ctx context.Context, call Call, input *bufio.Reader, reads run.Files) (out run.Output, last string, err error) {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	reading := newReading(call, call.masker())
	chunks := make(chan []byte, 64)
	go func() {
		defer close(chunks)
		for ctx.Err() == nil {
			chunk, err := input.ReadSlice('\n')
			chunks <- slices.Clone(chunk)
			if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
				return
			}
		}
	}()
	for open := true; open && last == ""; {
		var chunk []byte
		select {
		case chunk, open = <-chunks:
		case <-ctx.Done():
			open = false
		}
		if object, areReads := bytes.CutPrefix(chunk, []byte("\x00read ")); areReads {
			_ = json.Unmarshal(object, &reads) // the sender keeps each line short
		} else if rest, isLast := strings.CutPrefix(string(chunk), "\x00"); isLast {
			last = strings.TrimSpace(rest)
		} else {
			_, _ = reading.stdout.Write(chunk)
		}
	}
	out, _ = reading.finish(call, false)
	return out, reading.masker.MaskCut(last), context.Cause(ctx)
}
