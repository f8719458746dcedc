// Package checkout lets tests reach the repository's own files.
package checkout

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the absolute path of a file in the repository, or with no names that of its root.
func Path(t testing.TB, names ...string) string {
	t.Helper()
	folder, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return filepath.Join(folder, filepath.Join(names...))
		}
	}
	t.Fatal("the test is not in the repository")
	return ""
}
