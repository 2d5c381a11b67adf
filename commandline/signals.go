package commandline

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"
)

// An interruption is the signal that ended the program's context.
type interruption struct{ signal syscall.Signal }

func (i interruption) Error() string { return "stopped by a signal: " + i.signal.String() }
func (i interruption) status() int   { return 128 + int(i.signal) }

// mustFinish is raised by a command that holds results or jobs. Any other is cut short
// if it does not return soon after a signal: SQLite and the reader of data sets may not.
var mustFinish atomic.Int32

const stopPatience = 700 * time.Millisecond

// interruptible returns a context that ends at the first signal. A later Ctrl-C ends the process at once.
func interruptible() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		stop := interruption{(<-signals).(syscall.Signal)}
		cancel(stop)
		// One keypress can arrive twice, from the terminal and from a wrapper.
		time.Sleep(stopPatience)
		select {
		case <-signals:
		default:
		}
		for mustFinish.Load() > 0 && <-signals != syscall.SIGINT {
			continue
		}
		os.Exit(stop.status())
	}()
	return ctx
}

// finishWhatever makes the process outlast a first signal and a closed pipe, until the result is called.
func finishWhatever() (done func()) {
	pipes := make(chan os.Signal, 1)
	signal.Notify(pipes, syscall.SIGPIPE)
	mustFinish.Add(1)
	return func() {
		mustFinish.Add(-1)
		signal.Stop(pipes)
	}
}
