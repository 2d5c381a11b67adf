// Package program runs a user's program or Python function, reads its metrics, and leaves no process behind.
package program

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/sweep/sweep/internal/run"
	"github.com/sweep/sweep/internal/system/secret"
	"github.com/sweep/sweep/internal/system/shutdown"
)

// A Call says how to start a program, and how to read it.
type Call struct {
	Args   []string
	Dir    string
	Env    []string // beyond this process's own
	Stdin  string
	Grace  time.Duration // between TERM and KILL; a default if 0
	RunID  string
	RunDir string

	Patterns    []*regexp.Regexp
	MetricsFile string
	Trackers    []string // whose logs are read
	Secrets     []string // to hide beyond those among its variables, as NAME=value
	Unpassed    []string // the axes that it can learn only from stdin

	// These may be nil.
	Start      func(*exec.Cmd) error
	EventFiles func() []string // the trackers' logs that it has written
	OnPoint    func(run.Checkpoint)
	OnLog      func(soFar fmt.Stringer) // is called once, before the start
	Echo       [2]io.Writer             // get a copy of stdout and stderr
}

const (
	termGrace  = 400 * time.Millisecond // between TERM and KILL
	drainGrace = 100 * time.Millisecond // for the pipes to close before strays are looked for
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

func (c Call) command() *exec.Cmd {
	cmd := exec.Command(onPath(c.Args[0]), c.Args[1:]...)
	cmd.Args[0], cmd.Dir = c.Args[0], c.Dir
	cmd.Env = append(cmd.Environ(), c.Env...)
	return cmd
}

func (c Call) runVariables() []string {
	return append(c.trackerVariables(), "SWEEP_RUN_ID="+c.RunID, "SWEEP_RUN_DIR="+c.RunDir)
}

// A tolerant writer goes on when its target is gone, so that a closed terminal does not block the program.
type tolerant struct{ io.Writer }

func (t tolerant) Write(p []byte) (int, error) {
	_, _ = t.Writer.Write(p)
	return len(p), nil
}

// Run runs the program to its end. If ctx ends first, it ends the program and its descendants.
func Run(ctx context.Context, call Call) (run.Output, error) {

	cmd := call.command()
	reading := newReading(call, call.masker())
	defer reading.stop()
	cmd.Env = append(cmd.Env, call.runVariables()...)

	var pipes pipes
	defer pipes.close()
	cmd.Stdin = pipes.feed(call.Stdin)
	cmd.Stdout = pipes.drain(reading.echoed(reading.stdout, call.Echo[0]))
	cmd.Stderr = pipes.drain(reading.echoed(reading.stderr, call.Echo[1]))
	if pipes.err != nil {
		return run.Output{}, pipes.err
	}
	running, err := launch(cmd, call)
	pipes.closeTheirs(call.Unpassed != nil)
	if err != nil {
		return run.Output{}, err
	}
	select {
	case <-running.exited:
	case <-ctx.Done():
		running.stop(call.Grace)
	}
	running.kill()
	if ctx.Err() != nil || !pipes.drained(drainGrace) {
		running.killStrays()
		pipes.drained(time.Second)
	}
	running.forget()
	ignored := call.Unpassed != nil && pipes.unread() == len(call.Stdin)
	pipes.close()
	out, err := reading.finish(call, running.err == nil && ctx.Err() == nil)

	switch {
	case ctx.Err() != nil:
		return out, context.Cause(ctx)
	case running.err != nil:
		return out, running.markIfSignalled(reading.explain(running.err))
	case ignored:
		return out, fmt.Errorf("%s never reached the program: no placeholder holds it, and the program did not read its stdin; "+
			"add {args} or {%s} to the command, or start the name with _ if it is only a label",
			strings.Join(call.Unpassed, " and "), call.Unpassed[0])
	}
	return out, err
}

// A process is a program that has started.
type process struct {
	family
	cmd    *exec.Cmd
	exited chan struct{}
	err    error // of its exit

	started time.Time
}

func launch(cmd *exec.Cmd, call Call) (*process, error) {
	begin := call.Start
	if begin == nil {
		begin = (*exec.Cmd).Start
	}
	family, err := start(cmd, begin)
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", cmd.Args[0], err)
	}
	p := &process{family: family, cmd: cmd, exited: make(chan struct{}), started: time.Now()}
	if call.Grace > 0 {
		shutdown.OfAllProcesses() // it must be there before the signal is
	}
	go func() {
		p.err = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

// stop asks the program to end, and kills it after the grace.
func (p *process) stop(grace time.Duration) {
	if grace == 0 || !p.wasSignalled() {
		p.terminate()
	}
	deadline := time.After(cmp.Or(grace, termGrace))
	select {
	case <-p.exited:
	case <-deadline:
		p.kill()
		<-p.exited
		return
	}
	// A shell may die at once, while the program that it started is still saving its work.
	for grace > 0 && p.alive() {
		select {
		case <-deadline:
			return
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// wasSignalled reports whether a signal to all has just reached the program. A second could cut into the saving of a checkpoint.
func (p *process) wasSignalled() bool {
	at, came := shutdown.OfAllProcesses().Await(time.Now().Add(shutdown.Spread / 4))
	return came && at.After(p.started) && time.Since(at) < shutdown.Spread
}

// markIfSignalled lets the scheduler know that the program's end may be the start of a shutdown.
func (p *process) markIfSignalled(err error) error {
	if stoppedFromOutside(p.cmd.ProcessState) {
		return shutdown.Mark(err)
	}
	return err
}

func (c Call) masker() secret.Masker { return secret.Of(os.Environ(), c.Env, c.Secrets) }

// Quoted returns the command for a shell, without its secrets.
func (c Call) Quoted() string {
	masker := c.masker()
	words := make([]string, len(c.Args))
	for i, arg := range c.Args {
		words[i] = masker.Mask(arg)
	}
	return shellescape.QuoteCommand(words)
}
