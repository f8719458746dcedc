package ports

import (
	"slices"
	"testing"
)

func TestNoPortIsReservedTwice(t *testing.T) {
	// So many that blocks are drawn more than once.
	reserved := slices.Concat(Reserve(t, 250), Reserve(t, 250))
	slices.Sort(reserved)
	if different := len(slices.Compact(reserved)); different != 500 {
		t.Errorf("%d of 500 ports differ", different)
	}
}
