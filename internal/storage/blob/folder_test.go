package blob

import (
	"errors"
	"os"
	"testing"
)

func TestFolderNeverReturnsWrongBytes(t *testing.T) {
	folder, ctx := Folder(t.TempDir()), t.Context()
	hash, err := folder.Put(ctx, []byte("abc"))
	if want := "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"; err != nil || hash != want {
		t.Fatalf("got %s, %v; want %s", hash, err, want)
	}
	if err := os.WriteFile(folder.path(hash), []byte("abd"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, lost := range map[string]string{"damaged": hash, "missing": Hash(nil), "a path": "../../etc/passwd", "empty": ""} {
		if data, err := folder.Get(ctx, lost); !errors.Is(err, ErrLost) {
			t.Errorf("%s: got %q, %v", name, data, err)
		}
	}
	if _, err := folder.Put(ctx, []byte("abc")); err != nil {
		t.Fatal(err)
	}
	if data, err := folder.Get(ctx, hash); string(data) != "abc" {
		t.Errorf("after putting it again, got %q, %v", data, err)
	}
}
