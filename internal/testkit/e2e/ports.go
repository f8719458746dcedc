package e2e

import (
	"encoding/json"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"github.com/durableclause/durableclause/internal/stack"
)

// Ports are reserved in blocks. They lie below the range that the kernel gives to connections, and apart from
// the stack's default ports and the fault suite's.
const (
	lowestPort = 10000
	blockSize  = 4
	blocks     = 2400
)

// reservePorts returns three free addresses that no other test, in any process, is given until this one ends.
// The reservation is a listener on the block's first port.
func (w *World) reservePorts() []string {
	w.Helper()
	for range blocks {
		first := lowestPort + blockSize*rand.N(blocks)
		reservation, err := net.Listen("tcp", loopback(first))
		if err != nil {
			continue
		}
		var free []string
		for port := first + 1; port < first+blockSize; port++ {
			if listener, err := net.Listen("tcp", loopback(port)); err == nil && listener.Close() == nil {
				free = append(free, loopback(port))
			}
		}
		if len(free) == blockSize-1 {
			w.Cleanup(func() { reservation.Close() })
			return free
		}
		reservation.Close()
	}
	w.Fatal("there are no free ports on loopback")
	return nil
}

func loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }

// UnusedAddress returns an address that is reserved for the test, and where nothing listens.
func (w *World) UnusedAddress() string { return w.reservePorts()[0] }

// AssignPorts makes a stack in this home start on reserved ports, by recording them as those that it had last.
// On the default ports, stacks would race each other, and one whose port was taken while it was down would
// come back on another, where its workers and watchers never find it.
func (w *World) AssignPorts(home string) {
	w.Helper()
	ports := w.reservePorts()
	addresses, err := json.Marshal(stack.Addresses{Temporal: ports[0], UI: "http://" + ports[1], NATS: "nats://" + ports[2]})
	w.Must(err)
	folder := string(stack.FolderIn(home))
	// The folders are open to others, so that it is dcctl that must make them private.
	w.Must(os.MkdirAll(folder, 0o755))
	w.Must(os.WriteFile(filepath.Join(folder, "stack.json"), addresses, 0o600))
}
