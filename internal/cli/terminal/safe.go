// Package terminal writes to a person's screen. Text from skills, models and tools is shown there, never obeyed.
package terminal

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// Safe returns text with each control character, other than a newline or tab,
// written as \uXXXX. JSON stays the same JSON. A CRLF is just a newline.
func Safe(text string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// OneLine returns text, made Safe, with each run of white space as one space.
func OneLine(text string) string { return Safe(strings.Join(strings.Fields(text), " ")) }

// SafeWriter makes everything written through it Safe.
type SafeWriter struct{ To io.Writer }

func (w SafeWriter) Write(data []byte) (int, error) {
	if _, err := io.WriteString(w.To, Safe(string(data))); err != nil {
		return 0, err
	}
	return len(data), nil
}
