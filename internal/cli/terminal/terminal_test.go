package terminal

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"plain\ttext é 👨‍👩‍👧\n":  "plain\ttext é 👨‍👩‍👧\n",
		"\x1b]0;title\a":         `\u001b]0;title\u0007`,
		"one\r\ntwo\rthree":      "one\ntwo" + `\u000d` + "three",
		"\u009b2J\x7f\u202eevil": `\u009b2J\u007f\u202eevil`,
		"\x9b2J":                 "\ufffd2J",
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestSafeKeepsJSONTheSame(t *testing.T) {
	const text = "a\u009b\u202e\x7f"
	var got string
	if err := json.Unmarshal([]byte(Safe(`"`+text+`"`)), &got); err != nil || got != text {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestStatusGivesWayToText(t *testing.T) {
	var out strings.Builder
	screen := NewScreen(&out, true, false)
	screen.SetStatus("busy")
	screen.Print(Dim, "half")
	screen.SetStatus("still\nbusy")
	screen.Line(Plain, "\x1b[2J")
	screen.SetStatus("")
	got := strings.NewReplacer(clearLine, "<clear>", wrapOff, "[", wrapOn, "]").Replace(out.String())
	if want := "[busy]<clear>half\n[still busy]<clear>\\u001b[2J\n[still busy]<clear>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSpellBlanks(t *testing.T) {
	for text, want := range map[string]string{
		"if a:\n\n        b":                      "if a:\n\n        b",
		"a" + strings.Repeat(" ", 4000) + "b":     "a⟨4000 blanks⟩b",
		"a\n \n\nb":                               "a⟨4 blanks⟩b",
		"a" + strings.Repeat("\u2800 ", 50) + "b": "a⟨100 blanks⟩b",
	} {
		if got := SpellBlanks(text); got != want {
			t.Errorf("SpellBlanks(%.20q) = %.40q, want %q", text, got, want)
		}
	}
}
