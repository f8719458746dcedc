package terminal

import (
	"strings"
	"testing"
)

func TestEditor(t *testing.T) {
	long := strings.Repeat("é", 6000)
	for name, test := range map[string]struct {
		bursts  []string
		want    string
		outcome Outcome
	}{
		"a long line":          {[]string{long, "\r"}, long, Entered},
		"a marked paste waits": {[]string{pasteStart + "a\r", "b\r" + pasteEnd}, "a\nb\n", Editing},
		"an unmarked paste":    {[]string{"a\r\nb\n\tc\r"}, "a\nb\n\tc", Entered},
		"arrows":               {[]string{"ac\x1b[Db\x1b[A\x1b[Cd"}, "abcd", Editing},
		"keys cut in two":      {[]string{"a\x1b", "[D\xc3", "\xa9"}, "éa", Editing},
		"erasing":              {[]string{"one two  \x17x\x7f\x01\x1b[3~"}, "ne ", Editing},
		"a lone Escape":        {[]string{"\x1b", "a", "\r"}, "a", Entered},
		"the end of input":     {[]string{"a\x15\x04"}, "", Ended},
	} {
		var editor Editor
		var outcome Outcome
		for _, burst := range test.bursts {
			outcome = editor.Type([]byte(burst))
		}
		if editor.Text() != test.want || outcome != test.outcome {
			t.Errorf("%s: got %.40q and outcome %d, want %.40q and %d", name, editor.Text(), outcome, test.want, test.outcome)
		}
	}
}

func TestViewFollowsTheCursor(t *testing.T) {
	var editor Editor
	editor.Type([]byte("abcdef\n漢字xyz\x02\x02"))
	if before, after := editor.View(10); before != "…f↵漢字x" || after != "…" {
		t.Errorf("got %q and %q", before, after)
	}
}
