package servers

import (
	"path/filepath"
	"testing"

	"github.com/durableclause/durableclause/internal/stack/servers/prepared"
)

func TestTemporalsConnectionKeepsItsStatementsAndItsSettings(t *testing.T) {
	settings := serverDatabase(filepath.Join(t.TempDir(), "a b?.db"))
	// A process may start a stack more than once.
	for range 2 {
		if err := keepStatementsCompiled(settings); err != nil {
			t.Fatal(err)
		}
	}
	shared, err := sharedConnection(settings)
	if err != nil {
		t.Fatal(err)
	}
	handle, err := handleOf(shared)
	if err != nil {
		t.Fatal(err)
	}
	defer handle.Close()
	if !prepared.IsOpened(handle.DB) || handle.Stats().MaxOpenConnections != 1 {
		t.Errorf("the driver is %T, with %d connections", handle.Driver(), handle.Stats().MaxOpenConnections)
	}
	for pragma, want := range map[string]string{"journal_mode": "wal", "synchronous": "1"} {
		var got string
		if err := handle.Get(&got, "PRAGMA "+pragma); err != nil || got != want {
			t.Errorf("%s is %q, with %v", pragma, got, err)
		}
	}
}
