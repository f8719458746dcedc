package disk

import (
	"math"
	"path/filepath"
	"testing"
)

func TestHasRoom(t *testing.T) {
	folder := t.TempDir()
	if !HasRoom(folder, 1) {
		t.Error("there is no room for one byte")
	}
	if HasRoom(folder, math.MaxInt64) {
		t.Error("there is room for 8 EiB")
	}
	if !HasRoom(filepath.Join(folder, "missing"), math.MaxInt64) {
		t.Error("a folder that cannot be measured counts as full")
	}
}
