package api

import "testing"

// The test of the Temporal UI renders these with the UI's own server.
func TestCodeHidesNothing(t *testing.T) {
	for line, want := range map[string]string{
		"a  b\tc":         "`a \u00a0b\u00a0\u00a0\u00a0\u00a0c`",
		"a\u202eb\rc\n":   "`a\\u202eb\\u000dc\\u000a`",
		"{workflowId}{x}": "`{\u2060workflowId}{x}`",
	} {
		if got := MarkdownCode(line); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
