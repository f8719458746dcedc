package stack

import (
	"regexp"
	"runtime"
	"testing"

	"github.com/durableclause/durableclause/internal/testkit/e2e"
)

func TestVersion(t *testing.T) {
	w := e2e.NewWorldWithoutHome(t)
	printed := w.Dcctl("--version").Exits(0).Stdout
	if !regexp.MustCompile(`^dcctl version \S+ \(commit [^,]+, ` + regexp.QuoteMeta(runtime.Version()) + `\)\n$`).MatchString(printed) {
		t.Errorf("it printed %q", printed)
	}
}
