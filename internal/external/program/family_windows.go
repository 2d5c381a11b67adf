package program

import (
	"os"
	"os/exec"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A family is a program with its descendants, in a job object. The system kills
// the job when its handle closes, which it does when the worker dies.
type family struct {
	job   windows.Handle
	close func()
}

func start(cmd *exec.Cmd, begin func(*exec.Cmd) error) (family, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return family{}, err
	}
	f := family{job, sync.OnceFunc(func() { _ = windows.CloseHandle(job) })}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = begin(cmd)
	}
	if err != nil {
		f.close()
		return family{}, err
	}
	// This fails only for a program that has ended already.
	_ = cmd.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	return f, nil
}

// Windows has no signal that asks a program to end.
func (f family) terminate() { f.kill() }
func (f family) kill()      { _ = windows.TerminateJobObject(f.job, 1) }
func (family) alive() bool  { return false }
func (family) killStrays()  {}
func (f family) forget()    { f.close() }

func stoppedFromOutside(state *os.ProcessState) bool {
	return windows.NTStatus(state.ExitCode()) == windows.STATUS_CONTROL_C_EXIT
}
