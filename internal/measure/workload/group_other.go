//go:build !unix

package workload

import (
	"os"
	"os/exec"
)

// isolate leaves a command on the console, whose Ctrl-C reaches its children too.
func isolate(*exec.Cmd) {}

func killGroup(*os.Process) {}
