// Package tools tests host tools, the sandbox, workspaces and MCP.
package tools

import (
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
