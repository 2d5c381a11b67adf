// Package program runs a user's program once, reads its metrics, and leaves no process behind.
package program

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// A Call says how to start a program.
type Call struct {
	Args  []string
	Dir   string
	Env   []string // beyond this process's own
	Stdin string
}

// Output is what a program printed. It is valid even if the program failed.
type Output struct {
	Metrics map[string]any
	Curve   []Point
	Log     string
}

const (
	termGrace = 400 * time.Millisecond // between TERM and KILL
	// A scheduler or a shutdown signals every process of a job, in no fixed order. A program that
	// dies of such a signal waits this long for the worker's own, so as not to count as failed.
	signalGrace = time.Second
	drainGrace  = 100 * time.Millisecond // for the pipes to close before strays are looked for
)

var located sync.Map

// onPath searches the PATH once for each name, since that costs a short program a tenth of its time.
func onPath(name string) string {
	if path, known := located.Load(name); known {
		return path.(string)
	}
	path, err := exec.LookPath(name)
	if err != nil || filepath.Base(name) != name {
		return name
	}
	located.Store(name, path)
	return path
}

// Run runs the program to its end. If ctx ends first, it ends the program and its descendants.
func Run(ctx context.Context, call Call) (Output, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	cmd := exec.Command(onPath(call.Args[0]), call.Args[1:]...)
	cmd.Args[0], cmd.Dir = call.Args[0], call.Dir
	cmd.Env = append(cmd.Environ(), call.Env...)
	log := &log{}
	metrics := newMetrics(log, abort)

	var pipes pipes
	defer pipes.close()
	cmd.Stdin = pipes.feed(call.Stdin)
	cmd.Stdout, cmd.Stderr = pipes.drain(metrics), pipes.drain(log)
	if pipes.err != nil {
		return Output{}, pipes.err
	}
	family, err := start(cmd)
	pipes.closeTheirs()
	if err != nil {
		return Output{}, fmt.Errorf("cannot start %s: %w", call.Args[0], err)
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case err = <-exited:
	case <-ctx.Done():
		family.terminate()
		select {
		case <-exited:
		case <-time.After(termGrace):
			family.kill()
			<-exited
		}
	}
	family.kill()
	if ctx.Err() != nil || !pipes.drained(drainGrace) {
		family.killStrays()
		pipes.drained(time.Second)
	}
	family.forget()
	pipes.close()
	out := metrics.output()
	if err != nil && stoppedFromOutside(cmd.ProcessState) {
		select {
		case <-ctx.Done():
		case <-time.After(signalGrace):
		}
	}
	if ctx.Err() != nil {
		return out, context.Cause(ctx)
	}
	if lines := strings.TrimSpace(out.Log); err != nil && lines != "" {
		err = fmt.Errorf("%w: %.200s", err, lines[strings.LastIndexAny(lines, "\r\n")+1:])
	}
	return out, err
}
