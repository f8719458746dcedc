package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/testkit/ports"
)

// UnusedAddress returns an address that is reserved for the test, and where nothing listens.
func (w *World) UnusedAddress() string { return ports.Address(ports.Reserve(w, 1)[0]) }

// AssignPorts makes a stack in this home start on reserved ports, by recording them as those that it had last.
// On the default ports, stacks would race each other, and one whose port was taken while it was down would
// come back on another, where its workers and watchers never find it.
func (w *World) AssignPorts(home string) {
	w.Helper()
	addresses, err := json.Marshal(stack.Addresses{Temporal: w.UnusedAddress(), UI: "http://" + w.UnusedAddress(), NATS: "nats://" + w.UnusedAddress()})
	w.Must(err)
	folder := string(stack.FolderIn(home))
	// The folders are open to others, so that it is dcctl that must make them private.
	w.Must(os.MkdirAll(folder, 0o755))
	w.Must(os.WriteFile(filepath.Join(folder, "stack.json"), addresses, 0o600))
}
