package program

import (
	"os"
	"os/exec"
	"strconv"

	"golang.org/x/sys/windows"
)

// A family is a program with its descendants, which taskkill finds by their parents.
type family struct{ process *os.Process }

func start(cmd *exec.Cmd) (family, error) {
	err := cmd.Start()
	return family{cmd.Process}, err
}

func (f family) terminate() {
	_ = exec.Command("taskkill", "/F", "/T", "/PID", strconv.Itoa(f.process.Pid)).Run()
}

func (f family) kill()     { _ = f.process.Kill() }
func (family) killStrays() {}
func (family) forget()     {}

func stoppedFromOutside(state *os.ProcessState) bool {
	return windows.NTStatus(state.ExitCode()) == windows.STATUS_CONTROL_C_EXIT
}
