//go:build unix

package workload

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives a command a process group of its own, which is interrupted as a whole when its context ends.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
}

// killGroup ends what is left of the group of a process that has ended.
func killGroup(p *os.Process) {
	if p != nil {
		_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // Usually nothing is left.
	}
}
