package execute

import (
	"bufio"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sweep/sweep/internal/system/executable"
	"github.com/sweep/sweep/solver"
)

const childVariable = "SWEEP_CHILD"

var (
	errDied = errors.New("the run killed its process")
	// ErrChildSignalled means that someone ended a child, which is no fault of its run.
	ErrChildSignalled = errors.New("the run's process was asked to stop")

	childrenServed atomic.Bool // this executable calls ServeChild, so it can be started as a child
)

// ServeChild returns at once, unless this process was started to isolate suspect runs.
// Then it solves them until its parent is gone, and exits.
func ServeChild() {
	childrenServed.Store(true)
	if os.Getenv(childVariable) == "" {
		return
	}
	_ = os.Unsetenv(childVariable)
	// On Linux, offer this process before its parent to the out-of-memory killer.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	ctx, cancel := context.WithCancel(context.Background())
	requests := make(chan []request)
	go func() {
		for decoder := gob.NewDecoder(os.Stdin); ; {
			var r []request
			if decoder.Decode(&r) != nil {
				break
			}
			requests <- r
		}
		cancel()
		close(requests)
		time.Sleep(StopGrace)
		os.Exit(1)
	}()
	for some := range requests {
		if len(some) == 1 {
			result, err := some[0].solve(ctx)
			newResponse(0, result, err).write(os.Stdout)
			continue
		}
		var members []member
		for i, r := range some {
			members = append(
				members,
				member{r, ctx, func(result solver.Result, err error) { newResponse(i, result, err).write(os.Stdout) }},
			)
		}
		solveGroup(ctx, members)
		response{Last: true}.write(os.Stdout)
	}
	os.Exit(0)
}

// A child is a copy of this program that solves one task or group at a time. The zero value starts one when needed.
type child struct {
	cmd       *exec.Cmd
	input     io.Closer
	requests  *gob.Encoder
	responses *bufio.Reader
	stderr    head
}

// A head keeps the start of what is written to it.
type head struct{ strings.Builder }

func (h *head) Write(p []byte) (int, error) {
	h.Builder.Write(p[:min(len(p), max(0, 64<<10-h.Len()))])
	return len(p), nil
}

func (c *child) start() error {
	self, err := executable.Path()
	if err != nil {
		return err
	}
	cmd := exec.Command(self)
	c.stderr.Reset()
	cmd.Args[0] = "sweep-child"
	cmd.Env = append(os.Environ(), childVariable+"=1")
	cmd.Stderr = &c.stderr
	cmd.WaitDelay = time.Second
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	c.cmd = cmd
	c.input = input
	c.requests = gob.NewEncoder(input)
	c.responses = bufio.NewReader(output)
	return nil
}

func (c *child) solve(ctx context.Context, r request) (solver.Result, error) {
	if c.cmd == nil {
		if err := c.start(); err != nil {
			return solver.Result{}, err
		}
	}
	input := c.input
	stillOpen := context.AfterFunc(ctx, func() { _ = input.Close() })
	var answer response
	err := c.requests.Encode([]request{r})
	if err == nil {
		err = answer.read(c.responses)
	}
	if state := c.cmd; !stillOpen() || err != nil {
		if c.close(); err != nil {
			return solver.Result{Log: c.stderr.String()}, cmp.Or(ctx.Err(), death(state.ProcessState, c.stderr.String()))
		}
	}
	return answer.result()
}

// solveGroup leaves the members that have not ended when the child dies.
func (c *child) solveGroup(ctx context.Context, members []member) {
	if c.cmd == nil && c.start() != nil {
		return
	}
	var requests []request
	for _, m := range members {
		m.Run.Seat, m.Run.Live = nil, nil
		requests = append(requests, m.request)
		defer context.AfterFunc(m.ctx, func() { m.done(solver.Result{}, m.ctx.Err()) })()
	}
	input := c.input
	stillOpen := context.AfterFunc(ctx, func() { _ = input.Close() })
	err := c.requests.Encode(requests)
	for err == nil {
		var answer response
		if err = answer.read(c.responses); err != nil || answer.Last {
			break
		}
		members[answer.Member].done(answer.result())
	}
	if !stillOpen() || err != nil {
		c.close()
	}
}

func death(state *os.ProcessState, stderr string) error {
	status, _ := state.Sys().(syscall.WaitStatus)
	cause, _, _ := strings.Cut(stderr, "\n")
	switch signal := status.Signal(); {
	case !status.Signaled():
	case signal == syscall.SIGTERM || signal == syscall.SIGINT || signal == syscall.SIGHUP:
		return ErrChildSignalled
	case signal == syscall.SIGKILL:
		cause = "it may have run out of memory"
	}
	return fmt.Errorf("%w (%v): %.200s", errDied, state, cause)
}

func (c *child) close() {
	if c.cmd != nil {
		_ = c.input.Close()
		_ = c.cmd.Wait()
		c.cmd = nil
	}
}
