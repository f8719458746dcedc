package cluster

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
)

const loopback = "127.0.0.1"

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

// ports are those that the cluster has taken.
type ports map[int]bool

// fill finds free ports below the kernel's own range, so that no connection is given one while its server is down.
func (taken ports) fill(wanted []int) error {
	const lowest, count, mostTries = 20000, 12000, 1000
	for tries := 0; len(wanted) > 0; tries++ {
		if tries == mostTries {
			return errors.New("there are no free ports on loopback")
		}
		port := lowest + rand.N(count)
		if listener, err := net.Listen("tcp", address(port)); err == nil && listener.Close() == nil && !taken[port] {
			taken[port] = true
			wanted[0] = port
			wanted = wanted[1:]
		}
	}
	return nil
}

func (taken ports) one() (int, error) {
	var port [1]int
	err := taken.fill(port[:])
	return port[0], err
}

func listens(port int) func(context.Context) error {
	return func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address(port))
		if err != nil {
			return err
		}
		return conn.Close()
	}
}
