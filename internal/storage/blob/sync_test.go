package blob

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The file systems at hand save a new folder with the first file that is synced in it, so only the system calls can show this.
func TestNewFoldersAreSyncedIntoTheirParents(t *testing.T) {
	const traced = "DCCTL_TEST_TRACED_FOLDER"
	if root := os.Getenv(traced); root != "" {
		if _, err := Folder(filepath.Join(root, "a", "b")).Put(t.Context(), []byte("data")); err != nil {
			t.Fatal(err)
		}
		return
	}
	if err := exec.Command("strace", "true").Run(); err != nil {
		t.Skip("this test needs strace: ", err)
	}
	root := t.TempDir()
	command := exec.Command("strace", "-f", "-y", "-e", "trace=fsync", os.Args[0], "-test.run=^"+t.Name()+"$")
	command.Env = append(os.Environ(), traced+"="+root)
	calls, err := command.CombinedOutput()
	for _, folder := range []string{root, root + "/a", root + "/a/b"} {
		if err != nil || !strings.Contains(string(calls), folder+">") {
			t.Fatalf("%s was not synced (%v):\n%s", folder, err, calls)
		}
	}
}
