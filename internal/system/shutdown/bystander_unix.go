//go:build unix

package shutdown

import (
	"os/exec"
	"syscall"
)

// bystander has a session of its own, so that a terminal's signals do not reach it.
func bystander() *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", "read -r line")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}
