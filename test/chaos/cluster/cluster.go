// Package cluster runs what a team would, as separate processes on loopback: Temporal on PostgreSQL, NATS, SeaweedFS and four workers.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// Programs are the paths of test/chaos/servers and of cmd/dcctl-slim, built.
type Programs struct{ Servers, Dcctl string }

// Cluster is running until Stop.
type Cluster struct {
	Postgres, Temporal, NATS, SeaweedFS *Process
	Workers                             []*Worker
	// Blobs is the way of workers and clients to SeaweedFS.
	Blobs *Proxy
	// Env has the NAME=value settings by which dcctl reaches the cluster.
	Env []string

	dir      string
	programs Programs
	ports    ports
	// temporalAddress is that of its frontend.
	temporalAddress string
	// psql returns a command that runs a statement in Temporal's database.
	psql func(statement string) *exec.Cmd
	// started is in the order that they were.
	started []*Process
}

// CheckHost returns an error that says what this machine lacks.
func CheckHost() error {
	if runtime.GOOS != "linux" {
		return errors.New("the fault suite needs Linux")
	}
	for _, program := range []string{"postgres", "weed", "bwrap", "curl"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("the fault suite needs %s on PATH; .ci/run shows how to install it", program)
		}
	}
	return nil
}

// Start returns once all is ready. Data and logs go in dir, and the workers call the model at modelURL.
func Start(ctx context.Context, dir string, programs Programs, modelURL string) (*Cluster, error) {
	c := &Cluster{dir: dir, programs: programs, ports: ports{}}
	c.Env = []string{"DCCTL_ENCRYPTION_KEYS=" + encryption.NewKey()}
	if err := c.start(ctx, modelURL); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context, modelURL string) error {
	for _, start := range []func(context.Context) error{c.startSeaweedFS, c.startNATS, c.startTemporal} {
		if err := start(ctx); err != nil {
			return err
		}
	}
	var workers errgroup.Group
	for _, roles := range workerRoles {
		worker, err := c.addWorker(roles, modelURL)
		if err != nil {
			return err
		}
		workers.Go(func() error { return worker.Start(ctx) })
	}
	return workers.Wait()
}

// folder makes one for a process's data.
func (c *Cluster) folder(name string) (string, error) {
	dir := filepath.Join(c.dir, name)
	return dir, os.Mkdir(dir, 0o700)
}

// add makes a process part of the cluster, without starting it.
func (c *Cluster) add(p *Process) *Process {
	p.log = filepath.Join(c.dir, p.Name+".log")
	c.started = append(c.started, p)
	return p
}

// Processes returns the servers and the workers.
func (c *Cluster) Processes() []*Process { return c.started }

// Stop ends every process.
func (c *Cluster) Stop() {
	for _, p := range slices.Backward(c.started) {
		// Killed, PostgreSQL would leave a segment of shared memory behind.
		if p == c.Postgres {
			p.Terminate(context.Background())
		}
		p.Kill()
	}
	if c.Blobs != nil {
		c.Blobs.close()
	}
	for _, worker := range c.Workers {
		worker.Link.close()
	}
}
