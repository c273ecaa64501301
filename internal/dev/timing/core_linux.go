package timing

import (
	"fmt"
	"math/rand/v2"
	"runtime"

	"golang.org/x/sys/unix"
)

// CheckSystem returns an error if [Compare] cannot run on this system.
func CheckSystem() error { return nil }

// onOneCore calls start on a thread that is pinned to one of the cores that
// this process may use. The processes that it starts inherit that.
func onOneCore(start func() error) error {
	done := make(chan error)
	go func() {
		// The thread is never unlocked, so that no other goroutine gets it.
		runtime.LockOSThread()
		if err := pinThread(); err != nil {
			done <- fmt.Errorf("pinning the builds to one core: %w", err)
			return
		}
		done <- start()
	}()
	return <-done
}

// pinThread ties the calling thread to a random core, so that measurements
// that run side by side spread over the machine.
func pinThread() error {
	const callingThread = 0
	var set unix.CPUSet
	if err := unix.SchedGetaffinity(callingThread, &set); err != nil {
		return err
	}
	var allowed []int
	for core := 0; len(allowed) < set.Count(); core++ {
		if set.IsSet(core) {
			allowed = append(allowed, core)
		}
	}
	set.Zero()
	set.Set(allowed[rand.IntN(len(allowed))])
	return unix.SchedSetaffinity(callingThread, &set)
}
