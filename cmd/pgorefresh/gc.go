package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// startingHeap is how far the heap grows before the first collection. A usual
// refresh allocates less in all, and so spends nothing on collecting.
const startingHeap = 256 << 20

// laterPercent is GOGC from then on. Most of the heap is syntax and types that
// die young, and this saves a tenth of the time for a third more memory.
const laterPercent = 200

// tuneGC puts the first collection off, unless the user has a setting.
func tuneGC() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	limit := debug.SetMemoryLimit(startingHeap)
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		debug.SetGCPercent(laterPercent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}
