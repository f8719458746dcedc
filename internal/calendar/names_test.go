package calendar

import "testing"

// Schedules store the comment, and AddDaylightEntries finds its own entries by it.
func TestPinnedComment(t *testing.T) {
	if want := "dcctl: for the day when the clocks go forward"; addedComment != want {
		t.Errorf("the comment %q has become %q", want, addedComment)
	}
}
