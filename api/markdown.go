package api

import (
	"strings"
)

// MarkdownText escapes text for one line of Markdown, short enough for a summary.
func MarkdownText(text string) string {
	const mostBytes = 300
	var out strings.Builder
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if out.Len() >= mostBytes {
			return out.String() + "…"
		}
		if strings.ContainsRune("\\`*_[]<>!&~|#-:", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
