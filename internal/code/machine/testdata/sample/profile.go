//go:build profile

package main

import (
	"os"
	"runtime/pprof"
	"time"
)

// With this file, the program writes a CPU profile of itself to standard output.
func init() {
	run = func() {
		if err := pprof.StartCPUProfile(os.Stdout); err != nil {
			panic(err)
		}
		defer pprof.StopCPUProfile()
		for start := time.Now(); time.Since(start) < 1500*time.Millisecond; {
			work(5000)
		}
	}
}
