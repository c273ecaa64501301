//go:build unix

package workload

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives a command a process group of its own, so that its children can be ended with it.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	endWithThread(cmd.SysProcAttr)
}

// killGroup ends what is left of the group of a process that has ended.
func killGroup(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // Usually nothing is left.
}
