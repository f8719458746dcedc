package blob

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/durableclause/durableclause/internal/storage/encryption"
)

func keyedVault(t *testing.T, location string, keys ...string) KeyedVault {
	t.Helper()
	ring, _ := encryption.Parse(strings.Join(keys, ",")) // With none, it is empty.
	vault, err := Open(t.Context(), location, "default", ring)
	if err != nil {
		t.Fatal(err)
	}
	return vault
}

// testRotation needs a location with no blobs. It returns the key that it has retired.
func testRotation(t *testing.T, location string) encryption.KeyID {
	ctx := t.Context()
	older := encryption.NewKey()
	newer := encryption.NewKey()
	plain := keyedVault(t, location)
	first := keyedVault(t, location, older)
	both := keyedVault(t, location, newer, older)
	last := keyedVault(t, location, newer)
	blobs := [][]byte{[]byte("plain"), bytes.Repeat([]byte("older"), leastPooled), {}}
	var hashes []string
	for i, vault := range []KeyedVault{plain, first, both} {
		hashes = append(hashes, mustPut(t, vault.For("run"), blobs[i]))
	}
	slices.Sort(hashes)
	if err := plain.Share(ctx, "run", "fork"); err != nil {
		t.Fatal(err)
	}
	wantAll := func(vault KeyedVault, counts map[encryption.KeyID]int) {
		t.Helper()
		for _, data := range blobs {
			wantStored(t, vault.For("fork"), data)
		}
		if got, err := vault.List(ctx, "fork"); err != nil || !slices.Equal(got, hashes) {
			t.Errorf("List gave %v, %v; want %v", got, err, hashes)
		}
		if got, err := plain.CountByKey(ctx); err != nil || !maps.Equal(got, counts) {
			t.Errorf("CountByKey gave %v, %v; want %v", got, err, counts)
		}
	}
	ids := both.keys.IDs()
	wantAll(both, map[encryption.KeyID]int{"": 2, ids[0]: 2, ids[1]: 2})

	for _, lacking := range []KeyedVault{plain, last} {
		if _, err := lacking.For("run").Get(ctx, Hash(blobs[1])); !errors.Is(err, encryption.ErrMissingKey) || errors.Is(err, ErrLost) {
			t.Errorf("without its key, Get gave %v", err)
		}
	}
	if _, err := both.For("run").Get(ctx, Hash([]byte("never put"))); !errors.Is(err, ErrLost) {
		t.Errorf("with all keys, a missing blob gave %v", err)
	}
	if moved, left, err := last.Reencrypt(ctx); moved != 2 || left != 2 || err != nil {
		t.Errorf("without the older key, Reencrypt moved %d and left %d, %v", moved, left, err)
	}
	if moved, left, err := both.Reencrypt(ctx); moved != 2 || left != 0 || err != nil {
		t.Errorf("Reencrypt moved %d and left %d, %v", moved, left, err)
	}
	if err := plain.Delete(ctx, "run"); err != nil {
		t.Fatal(err)
	}
	wantAll(last, map[encryption.KeyID]int{ids[0]: 3})
	return ids[1]
}

func TestRotationInAFolder(t *testing.T) {
	dir := t.TempDir()
	retired := testRotation(t, dir)
	if pooled, _ := filepath.Glob(filepath.Join(dir, layoutVersion, "pool", string(retired)+"-*")); len(pooled) > 0 {
		t.Errorf("the pool keeps a copy under the old key: %v", pooled)
	}
}

func TestADamagedEncryptedBlobIsLostUntilItIsPutAgain(t *testing.T) {
	dir := t.TempDir()
	store := keyedVault(t, dir, encryption.NewKey()).For("run")
	data := []byte("whole")
	hash := mustPut(t, store, data)
	paths, _ := filepath.Glob(filepath.Join(dir, layoutVersion, "runs", "*", "*"))
	if len(paths) != 1 || strings.Contains(paths[0], hash[:16]) {
		t.Fatalf("it is stored as %v", paths)
	}
	if err := os.WriteFile(paths[0], make([]byte, 50), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Get(t.Context(), hash); !errors.Is(err, ErrLost) {
		t.Errorf("got %v", err)
	}
	mustPut(t, store, data)
	wantStored(t, store, data)
}
