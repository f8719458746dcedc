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
