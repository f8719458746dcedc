package servers

import (
	"net"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/internal/stack"
)

const loopback = "127.0.0.1"

const (
	usualTemporalPort = 7233
	usualUIPort       = 8233
	usualNATSPort     = 4222
)

type ports struct {
	frontend, ui, nats        int
	history, matching, worker int
	// internalFrontend serves Temporal's own workers, such as the one for schedules, which cannot be given the secret.
	internalFrontend int
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

func (p ports) addresses() stack.Addresses {
	return stack.Addresses{Temporal: address(p.frontend), UI: "http://" + address(p.ui), NATS: "nats://" + address(p.nats)}
}

// choosePorts takes the last ports if it can, so that watchers reconnect by themselves; then the usual ones; then any.
func choosePorts(last stack.Addresses) (ports, error) {
	var p ports
	for _, wish := range []struct {
		port  *int
		last  string
		usual int
	}{
		{&p.frontend, last.Temporal, usualTemporalPort},
		{&p.ui, last.UI, usualUIPort},
		{&p.nats, last.NATS, usualNATSPort},
		{port: &p.history}, {port: &p.matching}, {port: &p.worker}, {port: &p.internalFrontend},
	} {
		candidates := []int{wish.usual, 0}
		if port, err := strconv.Atoi(wish.last[strings.LastIndex(wish.last, ":")+1:]); err == nil {
			candidates = append([]int{port}, candidates...)
		}
		listener, err := listenOnFirstFree(candidates)
		if err != nil {
			return ports{}, err
		}
		// Each is held until all are chosen, so that none is chosen twice.
		defer listener.Close()
		stack.KeepPort(listener)
		*wish.port = listener.Addr().(*net.TCPAddr).Port
	}
	return p, nil
}

func listenOnFirstFree(candidates []int) (listener net.Listener, err error) {
	for _, port := range candidates {
		listener, err = net.Listen("tcp", address(port))
		if err == nil {
			break
		}
	}
	return listener, err
}
