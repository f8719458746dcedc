package terminal

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Outcome is what some keys did to an Editor.
type Outcome int

// The outcomes.
const (
	Editing Outcome = iota
	Entered
	// Ended is Ctrl-D with no text.
	Ended
)

const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

var (
	wholeSequence   = regexp.MustCompile(`^\x1b(\[[0-?]*[ -/]*[@-~]|O[A-Z])`)
	partialSequence = regexp.MustCompile(`^\x1b(\[[0-?]*[ -/]*|O)?$`)
)

// Editor turns keys into a text of any length. A paste is part of the text, with all its lines.
//
// The Terminal of golang.org/x/term will not do: it drops what follows 4,096 characters, ends a paste at its first
// line, and counts a wide character as one column. It also blocks, and a prompt must go when another command answers.
type Editor struct {
	text    []rune
	cursor  int
	pasting bool
	// unread is the start of a key whose end has not arrived.
	unread string
}

// Text returns what has been typed.
func (e *Editor) Text() string { return string(e.text) }

// Type takes bytes that arrived together. Not every terminal marks a paste, so Enter counts only at their end.
func (e *Editor) Type(burst []byte) Outcome {
	e.unread += string(burst)
	for {
		key := firstKey(e.unread)
		e.unread = e.unread[len(key):]
		switch isEnter := key == "\r" || key == "\n" || key == "\r\n"; {
		case key == "":
			return Editing
		case key == pasteStart || key == pasteEnd:
			e.pasting = key == pasteStart
		case isEnter && !e.pasting && e.unread == "":
			return Entered
		case isEnter:
			e.insert("\n")
		case e.pasting:
			e.insert(key)
		case key == "\x04" && len(e.text) == 0:
			return Ended
		default:
			e.press(key)
		}
	}
}

// firstKey returns "" if input holds no whole key.
func firstKey(input string) string {
	switch {
	case !utf8.FullRuneInString(input) || partialSequence.MatchString(input):
		return ""
	case strings.HasPrefix(input, "\r\n"):
		return "\r\n"
	}
	if sequence := wholeSequence.FindString(input); sequence != "" {
		return sequence
	}
	_, size := utf8.DecodeRuneInString(input)
	return input[:size]
}

func (e *Editor) press(key string) {
	previous := max(e.cursor-1, 0)
	next := min(e.cursor+1, len(e.text))
	switch key {
	case "\x1b[D", "\x1bOD", "\x02": // Left, Ctrl-B
		e.cursor = previous
	case "\x1b[C", "\x1bOC", "\x06": // Right, Ctrl-F
		e.cursor = next
	case "\x1b[H", "\x1bOH", "\x1b[1~", "\x01": // Home, Ctrl-A
		e.cursor = 0
	case "\x1b[F", "\x1bOF", "\x1b[4~", "\x05": // End, Ctrl-E
		e.cursor = len(e.text)
	case "\x7f", "\b": // Backspace
		e.remove(previous, e.cursor)
	case "\x1b[3~", "\x04": // Delete, Ctrl-D
		e.remove(e.cursor, next)
	case "\x15": // Ctrl-U
		e.remove(0, e.cursor)
	case "\x0b": // Ctrl-K
		e.remove(e.cursor, len(e.text))
	case "\x17": // Ctrl-W
		kept := strings.TrimRightFunc(string(e.text[:e.cursor]), unicode.IsSpace)
		kept = strings.TrimRightFunc(kept, func(r rune) bool { return !unicode.IsSpace(r) })
		e.remove(utf8.RuneCountInString(kept), e.cursor)
	default:
		if key[0] >= ' ' || key == "\t" {
			e.insert(key)
		}
	}
}

func (e *Editor) insert(key string) {
	runes := []rune(key)
	e.text = slices.Insert(e.text, e.cursor, runes...)
	e.cursor += len(runes)
}

func (e *Editor) remove(from, to int) {
	e.text = slices.Delete(e.text, from, to)
	e.cursor = from
}

// View returns as much of the text, before and after the cursor, as fits one row of so many columns.
func (e *Editor) View(columns int) (before, after string) {
	glyph := func(r rune) string {
		switch r {
		case '\n':
			return "↵"
		case '\t':
			return " "
		}
		return Safe(string(r))
	}
	// The last column is the cursor's, and one is kept for each ellipsis.
	room := columns - 3
	for _, r := range slices.Backward(e.text[:e.cursor]) {
		if Width(glyph(r)+before) > room {
			before = "…" + before
			break
		}
		before = glyph(r) + before
	}
	for _, r := range e.text[e.cursor:] {
		if Width(before+after+glyph(r)) > room {
			return before, after + "…"
		}
		after += glyph(r)
	}
	return before, after
}
