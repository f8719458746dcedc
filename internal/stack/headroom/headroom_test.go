package headroom

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

func read(name string) uint64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

// awaitHeadroom collects until the next collection is about so many MiB away.
func awaitHeadroom(t *testing.T, want uint64) {
	t.Helper()
	var got uint64
	// The deadline only turns a hang into a failure.
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); runtime.GC() {
		got = (read("/gc/heap/goal:bytes") - read("/gc/heap/live:bytes")) >> 20
		if got+3 >= want && got <= want+3 {
			return
		}
	}
	t.Fatalf("the headroom is %d MiB, want %d", got, want)
}

func TestHeadroomIsFixedUntilMoreIsInUse(t *testing.T) {
	debug.SetGCPercent(50)
	t.Setenv("GOGC", "50")
	Keep(64 << 20)
	if got := read("/gc/gogc:percent"); got != 50 {
		t.Fatalf("GOGC=50 became %d", got)
	}

	t.Setenv("GOGC", "")
	Keep(64 << 20)
	for _, step := range []struct{ inUse, headroom uint64 }{{20, 64}, {50, 64}, {100, 100}, {30, 64}} {
		held := make([]byte, step.inUse<<20)
		runtime.GC()
		awaitHeadroom(t, step.headroom)
		runtime.KeepAlive(held)
	}
}
