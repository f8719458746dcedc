// Package runs tests submitting a run, and what a run does: requests, fan-out, budgets, context and compiling.
package runs

import (
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
