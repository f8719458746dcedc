// Package storage tests what is stored: encryption, wiping, and disks that fail.
package storage

import (
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
