package worker

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAWorkerThatIsShortOfCPUTakesCallsSlowly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lag := &cpuLag{}
		slots := newTuner(DefaultCalls, lag).GetActivityTaskSlotSupplier()
		for _, c := range []struct{ sample, least, most time.Duration }{
			{sample: time.Millisecond},
			{sample: 200 * time.Millisecond, least: 150 * time.Millisecond, most: 200 * time.Millisecond},
			{sample: time.Minute, least: longestPause / 2, most: longestPause},
			{sample: time.Millisecond},
		} {
			for range 20 {
				lag.add(c.sample)
			}
			began := time.Now()
			if _, err := slots.ReserveSlot(t.Context(), nil); err != nil {
				t.Fatal(err)
			}
			took := time.Since(began)
			isEager := slots.TryReserveSlot(nil) != nil
			if took < c.least || took > c.most || isEager != (c.most == 0) {
				t.Errorf("with a lag of %s, a slot took %s, and eager is %t", c.sample, took, isEager)
			}
		}
	})
}
