// Package workers tests separate workers: roles, limits, stalls and telemetry.
package workers

import (
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
