// Package jobs tests batches and schedules.
package jobs

import (
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
