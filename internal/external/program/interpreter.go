package program

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/secret"
	"github.com/sweep/sweep/internal/value"
)

// runner is our side of the interpreter. Its first lines describe the protocol.
//
//go:embed runner.py
var runner string

// exitPatience is how long an interpreter may take over its own exit handlers.
const exitPatience = 2 * time.Second

// closePatience is how long a pruned generator may take to its next yield, about what a new interpreter would cost.
const closePatience = 300 * time.Millisecond

// An Interpreter is a Python process that calls one function, run after run. The zero value starts one when needed.
type Interpreter struct {
	running          *process
	started          []string // all that it was started with
	requests, output *os.File
	masker           secret.Masker
	mark             []byte
	pending          []byte // read, but not yet handled
	chunk            [1 << 15]byte
}

// Call calls the function. The call's Args are the interpreter and the function, and its Stdin is the parameters.
func (in *Interpreter) Call(ctx context.Context, call Call) (run.Output, error) {
	if err := in.prepare(call); err != nil {
		return run.Output{}, err
	}

	reading := newReading(call, in.masker)
	running := in.running
	requests := in.requests
	ended := make(chan struct{})
	stopped := make(chan bool)
	undisturbed := context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), run.ErrPruned) {
			_, _ = requests.WriteString("\n") // if Python is gone, the run has ended
			select {
			case <-ended:
				stopped <- false
				return
			case <-time.After(closePatience):
			}
		}
		running.stop(call.Grace)
		stopped <- true
	})
	request := append(value.AppendJSON(append(value.AppendJSON([]byte("["), call.RunID), ','), call.RunDir), ',')
	_, _ = in.requests.Write(append(append(request, call.Stdin...), "]\n"...)) // if Python is gone, its output says why
	ending, reason := in.await(reading, reading.echoed(reading.stderr, call.Echo[1]))
	close(ended)
	if signalled := !undisturbed() && <-stopped; signalled || ending != 'd' && ending != 'e' {
		in.end()
	}
	succeeded := (ending == 'd' || ending == 'D') && ctx.Err() == nil
	out, err := reading.finish(call, succeeded)

	switch {
	case ctx.Err() != nil:
		return out, context.Cause(ctx)
	case ending == 0:
		err = fmt.Errorf("the interpreter ended during the call (%v)", running.cmd.ProcessState)
		return out, running.markIfSignalled(reading.explain(err))
	case !succeeded:
		return out, errors.New(in.masker.MaskCut(reason))
	}
	return out, err
}

// prepare makes sure that a fitting interpreter is waiting.
func (in *Interpreter) prepare(call Call) error {
	wanted := slices.Concat(call.Args, call.Env, call.Secrets, call.trackerVariables(), []string{call.Dir})
	if in.running != nil {
		select {
		case <-in.running.exited:
		default:
			if slices.Equal(wanted, in.started) {
				return nil
			}
		}
		_ = in.Close()
	}
	token := rand.Text()
	call.Args = []string{call.Args[0], "-u", "-c", runner, call.Args[1], token}
	cmd := call.command()
	cmd.Env = append(cmd.Env, call.trackerVariables()...) // their clients read these once, so Python starts anew for each run
	input, requests, inputErr := os.Pipe()
	output, printed, outputErr := os.Pipe()
	err := cmp.Or(inputErr, outputErr)
	if err == nil {
		cmd.Stdin = input
		cmd.Stdout = printed
		cmd.Stderr = printed // one pipe keeps prints and answers in order
		in.running, err = launch(cmd, call)
	}
	_, _ = input.Close(), printed.Close()
	if err != nil {
		_, _ = requests.Close(), output.Close()
		return err
	}
	in.started = wanted
	in.masker = call.masker()
	in.requests = requests
	in.output = output
	in.mark = []byte("\x00" + token)
	in.pending = nil
	go func(running *process) {
		// A descendant may hold the pipe open after Python has died.
		<-running.exited
		_ = output.SetReadDeadline(time.Now().Add(max(call.Grace, time.Second)))
	}(in.running)
	return nil
}

// await handles output until the run ends. It returns the letter of the last answer, or 0 if Python died first.
func (in *Interpreter) await(r *reading, printed io.Writer) (ending byte, reason string) {
	for {
		before, after, marked := bytes.Cut(in.pending, in.mark)
		answer, rest, whole := bytes.Cut(after, []byte("\n"))
		// The end of what was read may be the start of a mark.
		if start := bytes.LastIndexByte(before, 0); !marked && start >= 0 && bytes.HasPrefix(in.mark, before[start:]) {
			before = before[:start]
		}
		_, _ = printed.Write(before)
		in.pending = in.pending[len(before):]
		switch {
		case whole && bytes.HasPrefix(answer, []byte("m")) && r.metrics.recordJSON(answer[1:]):
			in.pending = rest
		case whole && bytes.HasPrefix(answer, []byte("m")):
			objects, err := ParseObjects(answer[1:])
			if err != nil {
				r.metrics.warn("garbled", "some metrics were not read, since another thread or process printed into them")
			}
			for _, object := range objects {
				r.metrics.record(object)
			}
			in.pending = rest
		case whole && len(answer) > 0:
			in.pending = rest
			return answer[0], string(answer[1:])
		default:
			size, err := in.output.Read(in.chunk[:])
			if err != nil {
				return 0, ""
			}
			in.pending = append(in.pending, in.chunk[:size]...)
		}
	}
}

// Close ends the interpreter and its descendants.
func (in *Interpreter) Close() error {
	if in.running == nil {
		return nil
	}
	_ = in.requests.Close()
	select {
	case <-in.running.exited:
	case <-time.After(exitPatience):
	}
	in.end()
	return nil
}

func (in *Interpreter) end() {
	// A process that has closed its output is given a moment to exit with its own status.
	_ = in.requests.Close()
	select {
	case <-in.running.exited:
	case <-time.After(drainGrace):
	}
	in.running.kill()
	<-in.running.exited
	in.running.killStrays()
	in.running.forget()
	_ = in.output.Close()
	in.running = nil
}
