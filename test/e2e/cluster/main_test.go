// Package cluster tests a team's own servers, and the Helm chart's pods.
package cluster

import (
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
