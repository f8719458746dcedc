package worker

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/worker"
)

const (
	// tolerableLag is how long a goroutine may wait for a CPU before the worker counts as overloaded.
	tolerableLag = 50 * time.Millisecond
	// longestPause keeps an overloaded worker taking some work, since it may be the only one.
	longestPause   = time.Second
	sampleLagEvery = 100 * time.Millisecond
)

// cpuLag is how long this process's goroutines have lately waited for a CPU, whether its own work or a neighbour's had it.
type cpuLag struct{ smoothed atomic.Int64 }

func (l *cpuLag) sampleUntil(ctx context.Context) {
	for ctx.Err() == nil {
		due := time.Now().Add(sampleLagEvery)
		time.Sleep(sampleLagEvery)
		// A goroutine that a timer wakes goes to the front of the queue, and this sends it to the back.
		runtime.Gosched()
		l.add(time.Since(due))
	}
}

// add bounds a sample, so that one freeze is soon forgotten.
func (l *cpuLag) add(sample time.Duration) {
	l.smoothed.Store((3*l.smoothed.Load() + int64(min(sample, longestPause))) / 4)
}

// pause is how long to wait before taking another call. It is zero unless the worker is overloaded.
func (l *cpuLag) pause() time.Duration {
	if lag := time.Duration(l.smoothed.Load()); lag > tolerableLag {
		return lag
	}
	return 0
}

// pacedSlots slows the taking of calls while the worker is short of CPU. They wait in Temporal, where another worker may take them.
type pacedSlots struct {
	worker.SlotSupplier
	lag *cpuLag
}

func (s pacedSlots) ReserveSlot(ctx context.Context, info worker.SlotReservationInfo) (*worker.SlotPermit, error) {
	if pause := s.lag.pause(); pause > 0 {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return s.SlotSupplier.ReserveSlot(ctx, info)
}

func (s pacedSlots) TryReserveSlot(info worker.SlotReservationInfo) *worker.SlotPermit {
	if s.lag.pause() > 0 {
		return nil
	}
	return s.SlotSupplier.TryReserveSlot(info)
}

// newTuner returns the slots of one Temporal worker, which takes so many calls at most.
func newTuner(calls int, lag *cpuLag) worker.WorkerTuner {
	// These fail only for a number that is not positive, or a supplier that is missing.
	fixed, _ := worker.NewFixedSizeTuner(worker.FixedSizeTunerOptions{NumWorkflowSlots: concurrentTasks, NumActivitySlots: calls})
	tuner, _ := worker.NewCompositeTuner(worker.CompositeTunerOptions{
		ActivitySlotSupplier:        pacedSlots{fixed.GetActivityTaskSlotSupplier(), lag},
		WorkflowSlotSupplier:        fixed.GetWorkflowTaskSlotSupplier(),
		LocalActivitySlotSupplier:   fixed.GetLocalActivitySlotSupplier(),
		NexusSlotSupplier:           fixed.GetNexusSlotSupplier(),
		SessionActivitySlotSupplier: fixed.GetSessionActivitySlotSupplier(),
	})
	return tuner
}
