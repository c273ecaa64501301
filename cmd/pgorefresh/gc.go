package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// startingHeap is how far the heap grows before the first collection. A usual
// refresh allocates less in all, and so spends nothing on collecting.
const startingHeap = 256 << 20

// tuneGC puts the first collection off, unless the user has a setting.
func tuneGC() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(startingHeap)
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}
