package api

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode"
)

// This file writes the Markdown that the Temporal UI shows as summaries and details.

// MarkdownText is MarkdownLine, short enough for a summary.
func MarkdownText(text string) string {
	const mostBytes = 300
	return escapeLine(text, mostBytes)
}

// MarkdownLine escapes text for one line of Markdown.
func MarkdownLine(text string) string { return escapeLine(text, math.MaxInt) }

func escapeLine(text string, mostBytes int) string {
	var out strings.Builder
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if out.Len() >= mostBytes {
			return out.String() + "…"
		}
		if strings.ContainsRune("\\`*_[]<>!&~|#-:$}", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// MarkdownQuote returns a block that shows all of a text as it is. Its lines wrap at any width, where a code block would hide their ends.
func MarkdownQuote(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = "> " + MarkdownCode(line)
	}
	return strings.Join(lines, "\n")
}

const (
	noBreakSpace = "\u00a0"
	wordJoiner   = "\u2060"
)

var (
	// placeholders are what the UI replaces wherever it finds them, in code too.
	placeholders = regexp.MustCompile(`\{(namespace|workflowId|runId)\}`)
	backticks    = regexp.MustCompile("`+")
)

// MarkdownCode returns a span of code that shows a line as it is, and that nothing in the line can end.
func MarkdownCode(line string) string {
	fence := "`"
	for _, run := range backticks.FindAllString(line, -1) {
		fence = max(fence, run+"`")
	}
	shown := placeholders.ReplaceAllString(visibleText(line), "{"+wordJoiner+"$1}")
	if fence == "`" {
		return fence + shown + fence
	}
	// At the start of a line, three backticks would open a block.
	return wordJoiner + fence + " " + shown + " " + fence
}

// visibleText keeps the spaces that a browser would drop, and spells out the characters that hide or reorder others.
func visibleText(line string) string {
	if line == "" {
		return noBreakSpace
	}
	var out strings.Builder
	for i, r := range line {
		switch {
		case r == '\t':
			out.WriteString(strings.Repeat(noBreakSpace, 4))
		case r == ' ' && (i == 0 || line[i-1] == ' '):
			out.WriteString(noBreakSpace)
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

var linkEscaper = strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29")

// MarkdownLink returns a link with a label in our own words, or "" if there is no address.
func MarkdownLink(label, address string) string {
	if address == "" {
		return ""
	}
	return fmt.Sprintf("[%s](%s)", label, linkEscaper.Replace(address))
}

// MarkdownParagraphs joins those that are not empty.
func MarkdownParagraphs(paragraphs ...string) string {
	var kept []string
	for _, paragraph := range paragraphs {
		if paragraph != "" {
			kept = append(kept, paragraph)
		}
	}
	return strings.Join(kept, "\n\n")
}
