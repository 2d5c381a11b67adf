//go:build unix

package program

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/sweep/sweep/internal/executable"
)

// A family is a program with its descendants. They share a process group, unless one leaves it;
// on Linux such a stray is still known by a mark in the environment that it inherited.
type family struct {
	group int
	mark  string
	guard io.Writer
}

const guardVariable = "SWEEP_GUARD"

var (
	workerMark = "SWEEP_FAMILY=" + rand.Text() + "."
	families   atomic.Int64
)

// The guard is a copy of this executable, so it must take over before any main function runs.
func init() {
	if mark := os.Getenv(guardVariable); mark != "" {
		guard(os.Stdin, mark)
		os.Exit(0)
	}
}

// guard follows the process groups that a worker starts (+id) and ends (−id). Its input
// closes when the worker dies, in whatever way, and then it kills what is left.
func guard(worker io.Reader, mark string) {
	signal.Ignore(syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	groups := map[int]bool{}
	for lines := bufio.NewScanner(worker); lines.Scan(); {
		if id, _ := strconv.Atoi(lines.Text()); id > 1 {
			groups[id] = true
		} else {
			delete(groups, -id)
		}
	}
	for group := range groups {
		_ = syscall.Kill(-group, syscall.SIGKILL)
	}
	family{mark: mark}.killStrays()
}

var startGuard = sync.OnceValues(func() (io.Writer, error) {
	self, err := executable.Path()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self)
	cmd.Args[0] = "sweep-guard"
	cmd.Env = []string{guardVariable + "=" + workerMark}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return input, cmd.Start()
})

func start(cmd *exec.Cmd) (family, error) {
	guard, err := startGuard()
	if err != nil {
		return family{}, err
	}
	mark := fmt.Sprintf("%s%d.", workerMark, families.Add(1))
	cmd.Env = append(cmd.Env, mark)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return family{}, err
	}
	fmt.Fprintln(guard, cmd.Process.Pid)
	return family{cmd.Process.Pid, mark, guard}, nil
}

func (f family) terminate() { _ = syscall.Kill(-f.group, syscall.SIGTERM) }
func (f family) kill()      { _ = syscall.Kill(-f.group, syscall.SIGKILL) }
func (f family) forget()    { fmt.Fprintln(f.guard, -f.group) }

// killStrays looks again after each kill, since a stray may have forked meanwhile.
func (f family) killStrays() {
	killed := map[int]bool{}
	for before := -1; len(killed) > before; {
		before = len(killed)
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			pid, err := strconv.Atoi(entry.Name())
			if err != nil {
				continue
			}
			environment, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
			if bytes.Contains(append([]byte{0}, environment...), []byte("\x00"+f.mark)) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
				killed[pid] = true
			}
		}
	}
}

func stoppedFromOutside(state *os.ProcessState) bool {
	status, _ := state.Sys().(syscall.WaitStatus)
	cause := syscall.Signal(status.ExitStatus() - 128) // as a shell reports its child's signal
	if status.Signaled() {
		cause = status.Signal()
	}
	return cause == syscall.SIGTERM || cause == syscall.SIGINT || cause == syscall.SIGHUP || cause == syscall.SIGKILL
}
