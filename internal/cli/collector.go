package cli

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// paceCollector lets garbage grow with what a collection costs, until ctx ends.
//
// Go's default lets it grow to the size of the live heap. Gigabytes of bitmaps
// cost almost nothing to collect, so that would double the process for no gain,
// and every new bitmap would pay for fresh pages. Millions of small keys cost
// much, and want the opposite. The memory limit still holds either way.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for current := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		metrics.Read(heap)
		if percent := garbagePercent(heap[0].Value.Uint64(), heap[1].Value.Uint64()); percent != current {
			current = percent
			debug.SetGCPercent(percent)
		}
	}
}

// garbagePercent returns a power of two, since each change briefly stops the process.
func garbagePercent(live, withPointers uint64) int {
	const (
		leastGarbage      = 48 << 20
		garbagePerPointer = 2
		mostPercent       = 256
	)
	percent := 1
	for percent < mostPercent && live*uint64(percent)/100 < max(leastGarbage, garbagePerPointer*withPointers) {
		percent *= 2
	}
	return percent
}
