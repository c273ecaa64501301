package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is the least that the heap grows by between collections. A usual refresh then has one or two, which
// saves 10% of its CPU time. More headroom gains nothing, since the page faults cost what the collector saves.
const headroom = 128 << 20

// tuneGC keeps that headroom, unless the user has a setting.
func tuneGC() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		keepHeadroom(struct{}{})
	}
}

// keepHeadroom sets GOGC for the live heap, now and after every collection.
func keepHeadroom(struct{}) {
	const smallest = 4 << 20 // the runtime takes a smaller heap for this size
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(100, 100*headroom/max(smallest, live[0].Value.Uint64()))))
	runtime.AddCleanup(new([32]byte), keepHeadroom, struct{}{})
}
