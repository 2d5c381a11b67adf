//go:build unix

package program

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
)

// A family is a program with its descendants. They share a process group, unless one leaves it;
// on Linux such a stray is still known by a mark in the environment that it inherited.
type family struct {
	group int
	mark  string
	guard io.Writer
}

var (
	workerMark = "SWEEP_FAMILY=" + rand.Text() + "."
	families   atomic.Int64
)

// guardScript follows the process groups that a worker starts (id) and ends (-id). Its input closes
// when the worker dies, in whatever way. Then it kills those groups, and every process with the mark $1.
// It is a shell script, since a copy of this executable would run the main function of the host program.
const guardScript = `trap '' TERM INT HUP
groups=' '
while read -r id; do
  case $id in
    -*) id=${id#-}; groups="${groups%% $id *} ${groups#* $id }" ;;
    *) groups="$groups$id " ;;
  esac
done
for id in $groups; do kill -KILL "-$id"; done
for round in 1 2 3 4 5 6 7 8; do
  strays=$(grep -lsz "^$1" /proc/[0-9]*/environ)
  [ -n "$strays" ] || exit 0
  for file in $strays; do file=${file#/proc/}; kill -KILL "${file%/environ}"; done
done`

var startGuard = sync.OnceValues(func() (io.Writer, error) {
	cmd := exec.Command("/bin/sh", "-c", guardScript, "sweep-guard", workerMark)
	cmd.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return input, cmd.Start()
})

func start(cmd *exec.Cmd, begin func(*exec.Cmd) error) (family, error) {
	guard, err := startGuard()
	if err != nil {
		return family{}, err
	}
	mark := fmt.Sprintf("%s%d.", workerMark, families.Add(1))
	cmd.Env = append(cmd.Env, mark)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := begin(cmd); err != nil {
		return family{}, err
	}
	fmt.Fprintln(guard, cmd.Process.Pid)
	return family{cmd.Process.Pid, mark, guard}, nil
}

func (f family) terminate()  { _ = syscall.Kill(-f.group, syscall.SIGTERM) }
func (f family) kill()       { _ = syscall.Kill(-f.group, syscall.SIGKILL) }
func (f family) alive() bool { return syscall.Kill(-f.group, 0) == nil }
func (f family) forget()     { fmt.Fprintln(f.guard, -f.group) }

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
