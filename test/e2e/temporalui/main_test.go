// Package temporalui tests, in a real browser, what an operator sees and does in the Temporal UI.
package temporalui

import (
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
