package main

import (
	"context"
	"errors"

	natsserver "github.com/nats-io/nats-server/v2/server"
)

// serveNATS keeps its streams in the folder jetstream, below the working one.
func serveNATS(ctx context.Context, port int) error {
	server, err := natsserver.NewServer(&natsserver.Options{
		Host: loopback, Port: port, JetStream: true, StoreDir: ".", JetStreamMaxStore: 2 << 30, JetStreamMaxMemory: 1 << 20, NoSigs: true,
	})
	if err != nil {
		return err
	}
	server.ConfigureLogger()
	server.Start()
	if server.Addr() == nil {
		return errors.New("NATS could not listen on " + address(port))
	}
	<-ctx.Done()
	server.Shutdown()
	server.WaitForShutdown()
	return nil
}
