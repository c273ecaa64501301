package workload

import (
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

const callingThread = 0

// Cores returns the cores to which an invocation can be pinned, or nil if the system does not allow that.
func Cores() []Core {
	var set unix.CPUSet
	// Setting what is already set shows whether a sandbox forbids the call.
	if unix.SchedGetaffinity(callingThread, &set) != nil || unix.SchedSetaffinity(callingThread, &set) != nil {
		return nil
	}
	var cores []Core
	for core := 0; len(cores) < set.Count(); core++ {
		if set.IsSet(core) {
			cores = append(cores, Core(core))
		}
	}
	return cores
}

func pinThread(core Core) error {
	var set unix.CPUSet
	set.Set(int(core))
	if err := unix.SchedSetaffinity(callingThread, &set); err != nil {
		return fmt.Errorf("pinning the workload to core %d: %w", core, err)
	}
	return nil
}

// endWithThread has a process killed if the thread that started it ends, as when this program is killed.
func endWithThread(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
