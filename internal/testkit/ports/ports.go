// Package ports reserves ports on loopback for the servers that a test starts in other processes.
package ports

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

// Ports are reserved in blocks. They lie below the range that the kernel hands out, and apart from
// the stack's default ports and the fault suite's.
const (
	lowest    = 10000
	blockSize = 4
	blocks    = 2400
)

// Reserve returns free ports that no other test, in any process, is given until this one ends.
func Reserve(t testing.TB, count int) (ports []int) {
	t.Helper()
	for range blocks {
		ports = append(ports, reserveBlock(t, lowest+blockSize*rand.N(blocks))...)
		if len(ports) >= count {
			return ports[:count]
		}
	}
	t.Fatal("there are no free ports on loopback")
	return nil
}

// reserveBlock listens on a block's first port, which is the reservation, and returns those of the others that are free.
func reserveBlock(t testing.TB, first int) (free []int) {
	reservation, err := net.Listen("tcp", Address(first))
	if err != nil {
		return nil
	}
	t.Cleanup(func() { reservation.Close() })
	for port := first + 1; port < first+blockSize; port++ {
		listener, err := net.Listen("tcp", Address(port))
		if err == nil {
			listener.Close()
			free = append(free, port)
		}
	}
	return free
}

// Address returns a port's address on loopback.
func Address(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }
