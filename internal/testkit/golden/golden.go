// Package golden keeps generated pages in step with the code.
package golden

import (
	"os"
	"testing"
)

// Page fails the test unless the file holds this text. With UPDATE_DOCS set, it writes the file.
func Page(t *testing.T, path, text string) {
	t.Helper()
	if os.Getenv("UPDATE_DOCS") != "" {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, err := os.ReadFile(path); err != nil || string(stored) != text {
		t.Errorf("%s is out of date; run: task docs", path)
	}
}
