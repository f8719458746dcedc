package sleep

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestForEndsWithTheTimeOrTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		start := time.Now()
		For(ctx, time.Second)
		if got := time.Since(start); got != time.Second {
			t.Errorf("slept for %s, want a second", got)
		}
		For(ctx, time.Hour)
		if got := time.Since(start); got != time.Minute {
			t.Errorf("woke after %s, want the context's minute", got)
		}
	})
}
