// Command sabotage shows that the fault suite can fail. For each of its checks, it builds the product with a
// fault put in, and requires the suite to report that check as broken. No file of the repository is changed.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := tryAll(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "sabotage:", err)
		os.Exit(1)
	}
}

// tryAll tries the sabotages of these names, or with none all. It works from the repository's root.
func tryAll(ctx context.Context, names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(sabotages, func(s sabotage) bool { return s.name == name }) {
			return fmt.Errorf("test/chaos/sabotage/sabotages.go has none named %q", name)
		}
	}
	dir, err := os.MkdirTemp("", "dcctl-sabotage-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// PostgreSQL may run as another user.
	if err := errors.Join(os.Chmod(dir, 0o711), build(ctx, dir, "./test/chaos/servers")); err != nil {
		return err
	}
	var failures []error
	for _, s := range sabotages {
		if ctx.Err() == nil && (len(names) == 0 || slices.Contains(names, s.name)) {
			if err := s.try(ctx, dir); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
			}
		}
	}
	return errors.Join(append(failures, ctx.Err())...)
}

func (s sabotage) try(ctx context.Context, dir string) error {
	overlay, err := s.writeOverlay(dir)
	if err != nil {
		return err
	}
	// The suite itself is built too, since its watchers are the product's Go client.
	if err := build(ctx, dir, "-overlay", overlay, "./test/chaos", "./cmd/dcctl-slim"); err != nil {
		return err
	}
	suite := exec.CommandContext(ctx, filepath.Join(dir, "chaos"), "-servers", filepath.Join(dir, "servers"), "-dcctl", filepath.Join(dir, "dcctl-slim"))
	suite.Args = append(suite.Args, s.suite...)
	suite.Env = append(os.Environ(), "TMPDIR="+dir)
	suite.Cancel = func() error { return suite.Process.Signal(syscall.SIGTERM) }
	output, err := suite.CombinedOutput()
	_, violations, isCaught := strings.Cut(string(output), string(s.breaks)+" (")
	if err == nil || !isCaught {
		return fmt.Errorf("the suite did not find that this is broken: %s\n%s", s.breaks, output)
	}
	count, rest, _ := strings.Cut(violations, ")")
	example, _, _ := strings.Cut(strings.TrimLeft(rest, "\n -"), "\n")
	fmt.Printf("caught %s by %q, %s times, as in: %s\n", s.name, s.breaks, count, example)
	return nil
}

// patched returns the sabotaged text of its file.
func (s sabotage) patched(root string) ([]byte, error) {
	source, err := os.ReadFile(filepath.Join(root, s.file))
	if count := bytes.Count(source, []byte(s.old)); err == nil && count != 1 {
		err = fmt.Errorf("%s has %q %d times, not once; mend the sabotage", s.file, s.old, count)
	}
	return bytes.Replace(source, []byte(s.old), []byte(s.new), 1), err
}

// writeOverlay returns the file for go build's -overlay.
func (s sabotage) writeOverlay(dir string) (string, error) {
	source, err := s.patched(".")
	if err != nil {
		return "", err
	}
	standIn := filepath.Join(dir, s.name+".go")
	overlay := filepath.Join(dir, s.name+".json")
	encoded, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{s.file: standIn}})
	return overlay, errors.Join(err, os.WriteFile(standIn, source, 0o600), os.WriteFile(overlay, encoded, 0o600))
}

func build(ctx context.Context, dir string, args ...string) error {
	command := exec.CommandContext(ctx, "go", append([]string{"build", "-buildvcs=false", "-ldflags=-w", "-o", dir + "/"}, args...)...)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}
