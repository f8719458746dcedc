// Package terminal tests dialogues at the prompt.
package terminal

import (
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
