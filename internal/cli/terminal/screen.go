package terminal

import (
	"fmt"
	"io"
	"strings"
)

// Style is how a piece of text looks on a terminal.
type Style string

// The styles.
const (
	Plain Style = ""
	Dim   Style = "\x1b[2m"
	Bold  Style = "\x1b[1m"

	reset     = "\x1b[0m"
	clearLine = "\r\x1b[2K"
	// With wrapping off, a status that is too long stays one line, and one clearLine removes it.
	wrapOff = "\x1b[?7l"
	wrapOn  = "\x1b[?7h"

	clearToEnd    = "\x1b[K"
	markPastesOn  = "\x1b[?2004h"
	markPastesOff = "\x1b[?2004l"
)

// Screen prints progress. On a terminal it keeps a status line below what has been printed.
type Screen struct {
	out          io.Writer
	live, styled bool

	status      string
	statusShown bool
	// midLine says that the last text did not end its line.
	midLine bool
}

// NewScreen returns a screen that uses a terminal's control codes only if live, and styles only if styled too.
func NewScreen(out io.Writer, live, styled bool) *Screen {
	return &Screen{out: out, live: live, styled: live && styled}
}

// Live reports whether the screen is a terminal.
func (s *Screen) Live() bool { return s.live }

// Line prints text on a line of its own.
func (s *Screen) Line(style Style, text string) {
	s.EndLine()
	s.Print(style, strings.TrimSuffix(text, "\n")+"\n")
}

// EndLine ends the line that Print has left open, if any.
func (s *Screen) EndLine() {
	if s.midLine {
		s.Print(Plain, "\n")
	}
}

// MidLine reports whether Print has left a line open.
func (s *Screen) MidLine() bool { return s.midLine }

// MarkPastes asks the terminal to tell pasted text from typed keys, or to stop.
func (s *Screen) MarkPastes(on bool) {
	if on {
		s.draw(markPastesOn)
	} else {
		s.draw(markPastesOff)
	}
}

// Rewrite replaces what follows the prompt on the open line, and leaves the cursor between before and after.
func (s *Screen) Rewrite(prompt, before, after string) {
	upToCursor := fmt.Sprintf("\r\x1b[%dC%s", Width(prompt), Safe(before))
	if after == "" {
		s.draw(upToCursor + clearToEnd)
	} else {
		s.draw(upToCursor + Safe(after) + clearToEnd + upToCursor)
	}
}

// Print prints text where the last ended. The status stays hidden while a line is open.
func (s *Screen) Print(style Style, text string) {
	if text != "" {
		s.midLine = !strings.HasSuffix(text, "\n")
		s.draw(s.paint(style, Safe(text)))
	}
}

// SetStatus replaces the status line. An empty one removes it.
func (s *Screen) SetStatus(text string) {
	if s.live {
		s.status = OneLine(text)
		s.draw("")
	}
}

func (s *Screen) draw(text string) {
	if s.statusShown {
		text = clearLine + text
	}
	s.statusShown = s.status != "" && !s.midLine
	if s.statusShown {
		text += wrapOff + s.paint(Dim, s.status) + wrapOn
	}
	_, _ = io.WriteString(s.out, text) // Progress that cannot be shown must not stop a run's result.
}

func (s *Screen) paint(style Style, text string) string {
	if !s.styled || style == Plain {
		return text
	}
	return string(style) + text + reset
}
