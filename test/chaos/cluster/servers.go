package cluster

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/durableclause/durableclause/internal/testkit/s3test"
)

// server returns a command of test/chaos/servers.
func (c *Cluster) server(name string, ports ...int) *exec.Cmd {
	command := exec.Command(c.programs.Servers, name)
	for _, port := range ports {
		command.Args = append(command.Args, strconv.Itoa(port))
	}
	command.Dir = c.dir
	command.Env = []string{}
	return command
}

func (c *Cluster) startTemporal(ctx context.Context) error {
	postgres, err := c.startPostgres(ctx)
	if err != nil {
		return err
	}
	ports := []int{postgres, 0, 0, 0, 0, 0}
	if err := c.ports.fill(ports[1:]); err != nil {
		return err
	}
	ready := ports[5]
	c.temporalAddress = address(ports[1])
	c.Env = append(c.Env, "TEMPORAL_ADDRESS="+c.temporalAddress)
	c.Temporal = c.add(&Process{Name: "temporal", command: func() *exec.Cmd { return c.server("temporal", ports...) }, probe: listens(ready)})
	if err := c.Temporal.Start(ctx); err != nil {
		return err
	}
	namespaces, err := client.NewNamespaceClient(client.Options{HostPort: c.temporalAddress, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	if err != nil {
		return err
	}
	defer namespaces.Close()
	return retryUntilSuccess(ctx, func(ctx context.Context) error {
		err := namespaces.Register(ctx, &workflowservice.RegisterNamespaceRequest{
			Namespace: client.DefaultNamespace, WorkflowExecutionRetentionPeriod: durationpb.New(24 * time.Hour),
		})
		if _, exists := errors.AsType[*serviceerror.NamespaceAlreadyExists](err); exists {
			return nil
		}
		return err
	})
}

func (c *Cluster) startNATS(ctx context.Context) error {
	port, err := c.ports.one()
	if err != nil {
		return err
	}
	c.Env = append(c.Env, "NATS_URL=nats://"+address(port))
	c.NATS = c.add(&Process{Name: "nats", command: func() *exec.Cmd { return c.server("nats", port) }, probe: listens(port)})
	return c.NATS.Start(ctx)
}

// EmptyNATS removes the streams of a NATS that is down.
func (c *Cluster) EmptyNATS() error { return os.RemoveAll(filepath.Join(c.dir, "jetstream")) }

func (c *Cluster) startSeaweedFS(ctx context.Context) error {
	var ports s3test.Ports
	dir, err := c.folder("seaweedfs")
	err = errors.Join(err, c.ports.fill(ports[:]))
	if err != nil {
		return err
	}
	server, err := s3test.NewServer(dir, ports)
	if err != nil {
		return err
	}
	c.Blobs, err = startProxy(server.Endpoint())
	if err != nil {
		return err
	}
	c.Env = append(append(c.Env, "DCCTL_BLOBS="+s3test.Location), server.Env(c.Blobs.server.URL)...)
	// After SIGTERM it may fail every request for half a minute before it exits.
	c.SeaweedFS = c.add(&Process{Name: "seaweedfs", command: server.Command, probe: server.CheckBucket, grace: 2 * time.Second})
	c.SeaweedFS.launch()
	return retryUntilSuccess(ctx, server.CreateBucket)
}
