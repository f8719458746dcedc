package process

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func shell(t *testing.T, line string) Spec {
	return Spec{Argv: []string{"sh", "-c", line}, Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH")}, Timeout: time.Minute}
}

func TestExitCodes(t *testing.T) {
	hasty := shell(t, "sleep 60")
	quiet := shell(t, "sleep 60")
	missing := shell(t, "")
	hasty.Timeout = 50 * time.Millisecond
	quiet.Silence = 50 * time.Millisecond
	missing.Argv = []string{"no-such-program"}
	for name, c := range map[string]struct {
		spec Spec
		code int
	}{
		"exit": {shell(t, "exit 3"), 3}, "signal": {shell(t, "kill -9 $$"), 137}, "no input": {shell(t, "cat"), 0},
		"timeout": {hasty, 124}, "silence": {quiet, 124}, "missing": {missing, 127},
	} {
		if got, err := Run(t.Context(), c.spec); err != nil || got.ExitCode != c.code || got.TimedOut != (c.code == 124) {
			t.Errorf("%s: got %+v, %v; want exit code %d", name, got, err, c.code)
		}
	}
}

func TestOutputIsBounded(t *testing.T) {
	got, err := Run(t.Context(), shell(t, "head -c 8388708 /dev/zero; echo said >&2"))
	if want := "\n[output cut: 100 more bytes]\n"; err != nil || got.Stdout != strings.Repeat("\x00", MaxOutputBytes)+want || got.Stderr != "said\n" {
		t.Errorf("got %d bytes and the error output %q (%v)", len(got.Stdout), got.Stderr, err)
	}
}

func TestCancellingKillsChildrenToo(t *testing.T) {
	spec := shell(t, "sleep 600 > held & wait")
	pipe := filepath.Join(spec.Dir, "held")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := Run(ctx, spec)
		ended <- err
	}()
	// Opening waits for the child to start, and reading for it to die.
	held, err := os.Open(pipe)
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	cancel()
	if _, err := io.ReadAll(held); err != nil {
		t.Error(err)
	}
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
}
