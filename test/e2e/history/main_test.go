// Package history tests long runs, crashes, and going back by retry, fork and replay.
package history

import (
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
