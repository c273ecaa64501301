package workload

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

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

// watchThreads looks at the threads of a process until the returned function is
// called, which gives the mean number of those that were ready to run.
func watchThreads(pid int) func() float64 {
	stop, looks, ready := make(chan struct{}), 0, 0
	go func() {
		for tick := time.Tick(10 * time.Millisecond); ; looks++ {
			select {
			case <-tick:
				ready += readyThreads(pid)
			case <-stop:
				return
			}
		}
	}()
	return func() float64 {
		stop <- struct{}{}
		return float64(ready) / float64(max(1, looks))
	}
}

func readyThreads(pid int) int {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", pid)) // The pattern is valid.
	ready := 0
	for _, file := range files {
		status, _ := os.ReadFile(file) // A thread may just have ended.
		// The state follows the command's name, which is in parentheses.
		if bytes.HasPrefix(status[bytes.LastIndexByte(status, ')')+1:], []byte(" R")) {
			ready++
		}
	}
	return ready
}
