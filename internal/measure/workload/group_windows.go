package workload

import (
	"os"
	"os/exec"

	"golang.org/x/sys/windows"
)

// isolate leaves a command on the console, whose Ctrl-C reaches its children too.
func isolate(*exec.Cmd) {}

func killGroup(*os.Process) {}

// pause stops a process, and returns the function that lets it go on. A process that has ended needs neither.
func pause(p *os.Process) (resume func()) {
	call := func(name string) {
		_ = p.WithHandle(func(handle uintptr) { _, _, _ = windows.NewLazySystemDLL("ntdll.dll").NewProc(name).Call(handle) })
	}
	call("NtSuspendProcess")
	return func() { call("NtResumeProcess") }
}
