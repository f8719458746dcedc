package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/durableclause/durableclause/test/chaos/cluster"
)

const module = "github.com/durableclause/durableclause"

// build makes the cluster's programs in dir, from the module that the working folder is in.
func build(ctx context.Context, dir string) (cluster.Programs, error) {
	programs := cluster.Programs{Servers: filepath.Join(dir, "servers"), Dcctl: filepath.Join(dir, "dcctl-slim")}
	return programs, goBuild(ctx, "-o", dir+"/", module+"/test/chaos/servers", module+"/cmd/dcctl-slim")
}

func goBuild(ctx context.Context, args ...string) error {
	// Without debug information, linking takes half the time.
	command := exec.CommandContext(ctx, "go", append([]string{"build", "-buildvcs=false", "-ldflags=-w"}, args...)...)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}
