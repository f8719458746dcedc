package servers

import (
	"errors"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"github.com/durableclause/durableclause/internal/stack"
)

const readyTimeout = 30 * time.Second

// eventServer is the stack's NATS. It is for one goroutine at a time.
type eventServer struct {
	folder stack.Folder
	port   int
	secret stack.Secret
	// running is nil while it is stopped.
	running *natsserver.Server
}

func (e *eventServer) start() (err error) {
	e.running, err = startNATS(&natsserver.Options{Host: loopback, Port: e.port, StoreDir: e.folder.Events(), Authorization: string(e.secret)})
	if err != nil {
		return errors.Join(errors.New("it could not listen on "+address(e.port)+" or open "+e.folder.Events()), err)
	}
	return nil
}

func (e *eventServer) stop() {
	if e.running != nil {
		stopNATS(e.running)
		e.running = nil
	}
}

func startNATS(options *natsserver.Options) (*natsserver.Server, error) {
	options.ServerName = "dcctl"
	options.JetStream = true
	options.NoSigs = true
	// The default is a share of the free disk, and a nearly full disk would refuse the stream.
	options.JetStreamMaxStore = 2 << 30
	options.JetStreamMaxMemory = 1 << 20
	server, err := natsserver.NewServer(options)
	if err != nil {
		return nil, err
	}
	// Start returns once it has listened, or has failed to.
	server.Start()
	if !options.DontListen && server.Addr() == nil || !server.ReadyForConnections(readyTimeout) {
		server.Shutdown()
		return nil, errors.New("NATS did not become ready")
	}
	return server, nil
}

func stopNATS(server *natsserver.Server) {
	server.Shutdown()
	server.WaitForShutdown()
}
