// Command servers runs one server of the fault suite's cluster on loopback, until SIGTERM.
//
//	servers schema POSTGRES_PORT
//	servers temporal POSTGRES_PORT FRONTEND_PORT HISTORY_PORT MATCHING_PORT WORKER_PORT READY_PORT
//	servers nats PORT
package main

import (
	"context"
	"errors"
	"log"
	"net"
	"os"
	"os/signal"
	"strconv"
	"syscall"
)

const loopback = "127.0.0.1"

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

func main() {
	if err := serve(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func serve(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	var ports []int
	for _, arg := range args[min(len(args), 1):] {
		port, err := strconv.Atoi(arg)
		if err != nil {
			return err
		}
		ports = append(ports, port)
	}
	switch {
	case len(ports) == 1 && args[0] == "schema":
		return createDatabases(ports[0])
	case len(ports) == 6 && args[0] == "temporal":
		return serveTemporal(ctx, ports[0], ports[1:5], ports[5])
	case len(ports) == 1 && args[0] == "nats":
		return serveNATS(ctx, ports[0])
	}
	return errors.New("give schema, temporal or nats, and then its ports")
}
