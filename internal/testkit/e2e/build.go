package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"github.com/durableclause/durableclause/internal/testkit/checkout"
)

var built struct {
	once sync.Once
	path string
	err  error
}

// builtDcctl returns the path of dcctl as built from the checkout.
func builtDcctl(t testing.TB) string {
	t.Helper()
	checkout.TrackSources(t, "./cmd/dcctl")
	folder := checkout.Path(t, "cmd", "dcctl")
	built.once.Do(func() { built.path, built.err = build(folder) })
	if built.err != nil {
		t.Fatal(built.err)
	}
	return built.path
}

// build has the go command link dcctl into its build cache, unless it is there. go.mod lists dcctl as a tool for this.
func build(folder string) (string, error) {
	// Without the lock, each package that starts before the first link has ended would link too.
	lock := flock.New(folder, flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	var stderr strings.Builder
	command := exec.Command("go", "tool", "-n", "dcctl")
	command.Stderr = &stderr
	path, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, &stderr)
	}
	return strings.TrimSpace(string(path)), nil
}
