package term

import (
	"strings"
	"testing"
)

func TestBytesThatTextsShareAreCountedOnce(t *testing.T) {
	text := strings.Repeat("a", 1000)
	c := NewCensus()
	for _, part := range []string{text[100:400], text[:300], text[150:250], text[900:], text[900:], strings.Clone(text[:200])} {
		c.AddText(part)
	}
	if got, want := c.Total(), int64(400+100+200); got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestACacheKeepsOnlyTextsThatAreInUse(t *testing.T) {
	used, unused := strings.Repeat("a", 1000), strings.Repeat("b", 1000)
	var dropped []byte
	c := NewCensus()
	for _, text := range []string{used, unused} {
		c.AddCachedText(text, 10, func() { dropped = append(dropped, text[0]) })
	}
	c.AddText(used[900:])
	if got := c.Total(); got != 1010 || string(dropped) != "b" {
		t.Errorf("counted %d, and dropped %q", got, dropped)
	}
}
