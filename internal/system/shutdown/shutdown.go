// Package shutdown is the one way to wait for a signal that may be on its way.
//
// A batch system or a shutdown signals every process of a job, in no fixed order. So a process that sees another
// end, or gets a signal itself, must wait a moment before it knows whether all were meant.
package shutdown

import (
	"context"
	"errors"
	"sync"
	"time"
)

// Spread is how far apart the processes of one job may get their signal.
const Spread = time.Second

// A Witness learns of a signal, and of when it came.
type Witness struct {
	heard chan struct{}
	at    time.Time
}

func newWitness() *Witness { return &Witness{heard: make(chan struct{})} }

func (w *Witness) hear() {
	w.at = time.Now()
	close(w.heard)
}

// Await waits until a deadline at most, and returns when the signal came, if it came before that.
func (w *Witness) Await(deadline time.Time) (at time.Time, came bool) {
	select {
	case <-w.heard:
	case <-time.After(time.Until(deadline)):
	}
	select {
	case <-w.heard:
		return w.at, w.at.Before(deadline)
	default:
		return time.Time{}, false
	}
}

// OfThisProcess returns a witness of the signal that ends a context.
func OfThisProcess(ctx context.Context) (w *Witness, dismiss func() bool) {
	w = newWitness()
	return w, context.AfterFunc(ctx, w.hear)
}

// OfAllProcesses returns a witness of a signal to every process of the job.
// It is a child that only waits for this process to end, and dies sooner of such a signal.
var OfAllProcesses = sync.OnceValue(func() *Witness {
	w := newWitness()
	cmd := bystander()
	if _, err := cmd.StdinPipe(); err == nil && cmd.Start() == nil {
		go func() {
			_ = cmd.Wait()
			w.hear()
		}()
	}
	return w
})

type signalled struct{ error }

func (s signalled) Unwrap() error { return s.error }

// Mark notes that an error is that of a process which died of a signal from outside.
func Mark(err error) error { return signalled{err} }

// Marked reports whether an error comes from Mark.
func Marked(err error) bool { return errors.As(err, new(signalled)) }
