package xpath_test

import (
	"testing"

	"github.com/durableclause/durableclause/engine/internal/script"
)

func TestScripts(t *testing.T) { script.Run(t, "testdata/*.pl") }
