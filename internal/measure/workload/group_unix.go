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

// pause stops the group of a process, and returns the function that lets it go on. A process that has ended needs neither.
func pause(p *os.Process) (resume func()) {
	_ = syscall.Kill(-p.Pid, syscall.SIGSTOP)
	return func() { _ = syscall.Kill(-p.Pid, syscall.SIGCONT) }
}
