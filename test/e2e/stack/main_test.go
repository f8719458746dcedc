// Package stack tests the local stack: starting, stopping, access and diagnosis.
package stack

import (
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
