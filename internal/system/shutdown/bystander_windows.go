package shutdown

import "os/exec"

// bystander cannot be started, since Windows has no signal to all.
func bystander() *exec.Cmd { return &exec.Cmd{} }
