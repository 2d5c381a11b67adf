//go:build unix

package program

import (
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// A bystander is a child that only waits for the worker's end. It dies sooner of a signal to every process of the job,
// as Slurm sends. The programs have then had their TERM, and a second could cut into the saving of a checkpoint.
type bystander struct {
	gone   chan struct{}
	goneAt time.Time
}

// bystanderPatience is how long after the worker such a signal may reach the others.
const bystanderPatience = 250 * time.Millisecond

var theBystander = sync.OnceValue(func() *bystander {
	b, cmd := &bystander{gone: make(chan struct{})}, exec.Command("/bin/sh", "-c", "read -r line")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := cmd.StdinPipe(); err == nil && cmd.Start() == nil {
		go func() {
			_ = cmd.Wait()
			b.goneAt = time.Now()
			close(b.gone)
		}()
	}
	return b
})

// watchForSignalToAll returns a function that reports whether every process has been signalled since, and only just.
func watchForSignalToAll() func() bool {
	b, start := theBystander(), time.Now()
	return func() bool {
		select {
		case <-b.gone:
			return b.goneAt.After(start) && time.Since(b.goneAt) < SignalGrace
		case <-time.After(bystanderPatience):
			return false
		}
	}
}
