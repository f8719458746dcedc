package database_test

import (
	"testing"

	"github.com/durableclause/durableclause/engine/internal/script"
	"github.com/durableclause/durableclause/engine/version"
)

func TestScripts(t *testing.T) { script.Run(t, "testdata/*.pl") }

func TestVersion1(t *testing.T) { script.RunAs(t, version.First, "testdata/version1/*.pl") }
