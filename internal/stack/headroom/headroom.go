// Package headroom spaces out the garbage collections of a process whose heap is small.
//
// Go collects when the heap has doubled. A server that keeps little and allocates much then collects very often, and each
// byte that its caches gain adds two to its peak. With a fixed headroom it collects less often, and a byte adds one.
package headroom

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	usualPercent = 100
	// mostPercent is for a process that has only just started, whose heap will be much larger at the next collection.
	mostPercent = 400
)

// Keep lets so many bytes of garbage gather between collections, or as many as are in use if that is more.
// It holds for the rest of the process's life. It does nothing if GOGC is set, and a memory limit still comes first.
func Keep(bytes uint64) {
	if os.Getenv("GOGC") == "" {
		adjustAfterEachCollection(bytes)
	}
}

func adjustAfterEachCollection(bytes uint64) {
	debug.SetGCPercent(percentFor(bytes, bytesInUse()))
	// The next collection frees this. A smaller object could share its memory with one that lives on.
	runtime.AddCleanup(new([32]byte), adjustAfterEachCollection, bytes)
}

func percentFor(headroom, inUse uint64) int {
	return int(min(max(100*headroom/max(inUse, 1), usualPercent), mostPercent))
}

// bytesInUse returns what the collector takes its percentage of.
func bytesInUse() (total uint64) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(samples)
	for _, sample := range samples {
		total += sample.Value.Uint64()
	}
	return total
}
