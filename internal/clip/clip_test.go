package clip

import "testing"

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"":           "",
		"abc":        "abc",
		"abcd":       "abc…",
		"é漢字":        "é漢字",
		"é漢字x":       "é漢字…",
		"\xff\xfeab": "\xff\xfea…",
	} {
		if got := Text(text, 3); got != want {
			t.Errorf("Text(%q, 3) = %q, want %q", text, got, want)
		}
	}
}
