// Package s3test runs a real S3-compatible server, SeaweedFS, for tests.
package s3test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/durableclause/durableclause/internal/testkit/ports"
)

const startTimeout = 2 * time.Minute

// Start runs a server until the test ends. It returns a location for blob.Open in an empty bucket, and the
// NAME=value settings that reach it. Without weed on PATH it skips the test, or fails it if CI is set.
func Start(t testing.TB) (location string, env []string) {
	t.Helper()
	if _, err := exec.LookPath("weed"); err != nil {
		const advice = "this test needs SeaweedFS: put weed on PATH (conda-forge's seaweedfs has it)"
		if os.Getenv("CI") != "" {
			t.Fatal(advice)
		}
		t.Skip(advice)
	}
	dir := t.TempDir()
	server, err := NewServer(dir, Ports(ports.Reserve(t, len(Ports{}))))
	if err != nil {
		t.Fatal(err)
	}
	log, err := os.Create(filepath.Join(dir, "weed.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()

	command := server.Command()
	command.Stdout = log
	command.Stderr = log
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	starting, giveUp := context.WithTimeout(t.Context(), startTimeout)
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		defer giveUp()
		_ = command.Wait() // it ends by being killed
	}()
	t.Cleanup(func() {
		_ = command.Process.Kill()
		<-exited
	})

	if err := server.CreateBucket(starting); err != nil {
		output, _ := os.ReadFile(log.Name())
		t.Fatalf("SeaweedFS did not start: %v\n%s", err, output)
	}
	return Location, server.Env(server.Endpoint())
}
