package blob

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/durableclause/durableclause/internal/storage/encryption"
)

func wantRecord(t *testing.T, records Records, want string) {
	t.Helper()
	if got, err := records.Get(t.Context(), "call-1"); err != nil || string(got) != want {
		t.Errorf("the record is %q, %v; want %q", got, err, want)
	}
}

// testRecords is what the records at any location must do.
func testRecords(t *testing.T, location string) {
	vault := mustOpenVault(t, location)
	records := vault.Records("calling")
	wantRecord(t, records, "")
	if err := records.Put(t.Context(), "call-1", []byte(`{"n":1}`)); err != nil {
		t.Fatal(err)
	}
	if err := records.Replace(t.Context(), "call-1", []byte(`{"n":2}`)); err != nil {
		t.Fatal(err)
	}
	wantRecord(t, mustOpenVault(t, location).Records("calling"), `{"n":2}`)
	wantRecord(t, vault.Records("another"), "")
	if err := vault.Delete(t.Context(), "calling"); err != nil {
		t.Fatal(err)
	}
	wantRecord(t, records, "")
}

func TestAVersionThatWasCutShortIsSkipped(t *testing.T) {
	dir := t.TempDir()
	records := folderRecords(dir)
	if err := os.WriteFile(filepath.Join(dir, "call-1"), []byte("\ne30=.\neyJu"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantRecord(t, records, "{}")
	if err := records.Replace(t.Context(), "call-1", []byte(`{"n":2}`)); err != nil {
		t.Fatal(err)
	}
	wantRecord(t, records, `{"n":2}`)
}

func TestRecordsAreEncryptedAndStayCleared(t *testing.T) {
	const secret = `{"reply":"marker"}`
	dir := t.TempDir()
	keys, err := encryption.Parse(encryption.NewKey())
	if err != nil {
		t.Fatal(err)
	}
	vault, _ := Open(t.Context(), dir, "default", keys) // A folder always opens.
	records := vault.Records("run")
	if err := records.Put(t.Context(), "call-1", []byte(secret)); err != nil {
		t.Fatal(err)
	}
	wantRecord(t, records, secret)
	stored, err := vault.backend.records(vault.scope("run")).Get(t.Context(), "call-1")
	if err != nil || len(stored) == 0 || bytes.Contains(stored, []byte("marker")) {
		t.Errorf("the folder has %q, %v", stored, err)
	}
	if err := records.Clear(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := records.Replace(t.Context(), "call-1", []byte(secret)); err != nil {
		t.Fatal(err)
	}
	wantRecord(t, records, "")
}
