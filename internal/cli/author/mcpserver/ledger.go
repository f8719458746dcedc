package mcpserver

import (
	"os"
	"path/filepath"

	"github.com/durableclause/durableclause/internal/storage/blob"
)

// Ledger remembers, across restarts, which runs the servers of one folder have started. It is a folder with an empty file for each.
type Ledger string

// LedgerOf returns the ledger, under dcctl's home, of a folder of skills, by whichever path that is named.
func LedgerOf(home, dir string) (Ledger, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return Ledger(filepath.Join(home, "mcp", blob.Hash([]byte(dir)))), err
}

// entry hashes the id, which comes from the client and must not become a path.
func (l Ledger) entry(id string) string { return filepath.Join(string(l), blob.Hash([]byte(id))) }

func (l Ledger) record(id string) error {
	if err := os.MkdirAll(string(l), 0o700); err != nil {
		return err
	}
	return os.WriteFile(l.entry(id), nil, 0o600)
}

func (l Ledger) has(id string) bool {
	_, err := os.Stat(l.entry(id))
	return err == nil
}
