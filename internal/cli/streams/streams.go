// Package streams is dcctl's input and output. Standard output carries the result alone.
package streams

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/durableclause/durableclause/internal/cli/terminal"
)

// Streams are a command's standard files.
type Streams struct {
	Stdin, Stdout, Stderr *os.File
	// Out carries results, unchanged unless it is a terminal.
	Out io.Writer
	// Screen carries everything else to Stderr. Only one goroutine may use it.
	Screen *terminal.Screen
}

// New returns streams that suit what the files are: terminals, or pipes.
func New(stdin, stdout, stderr *os.File) *Streams {
	s := &Streams{Stdin: stdin, Stdout: stdout, Stderr: stderr, Out: stdout}
	s.Screen = terminal.NewScreen(stderr, IsTerminal(stderr) && os.Getenv("TERM") != "dumb", os.Getenv("NO_COLOR") == "")
	if IsTerminal(stdout) {
		s.Out = terminal.SafeWriter{To: stdout}
	}
	return s
}

// IsTerminal reports whether the file is one.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// NoteAside is for a goroutine that does not own the screen. It takes the place of the status line, which its owner draws again.
func (s *Streams) NoteAside(note string) {
	line := "Note: " + terminal.Safe(note) + "\n"
	if s.Screen.Live() {
		line = "\r\x1b[2K" + line
	}
	fmt.Fprint(s.Stderr, line)
}

// PrintAnswer prints a skill's answer, or says that there is none.
func (s *Streams) PrintAnswer(answer *string) error {
	if answer == nil {
		s.Screen.Line(terminal.Plain, "The skill succeeded without an answer.")
		return nil
	}
	_, err := fmt.Fprintln(s.Out, *answer)
	return err
}

// PrintJSON prints a result, on one line if indent is empty.
func (s *Streams) PrintJSON(value any, indent string) error {
	encoder := json.NewEncoder(s.Out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	return encoder.Encode(value)
}

type startedID struct {
	ID string `json:"id"`
}

// PrintID prints the id of what a command has started.
func (s *Streams) PrintID(id string, asJSON bool) error {
	if asJSON {
		return s.PrintJSON(startedID{ID: id}, "")
	}
	_, err := fmt.Fprintln(s.Out, id)
	return err
}

// Announce names what a command is about to follow, with the link to its page in the console if there is one.
func (s *Streams) Announce(kind, id, link string) {
	s.Screen.Line(terminal.Dim, kind+" "+id)
	if link != "" {
		s.Screen.Line(terminal.Dim, link)
	}
}

// Note tells the person something that is neither a result nor an error.
func (s *Streams) Note(notes ...string) {
	for _, note := range notes {
		s.Screen.Line(terminal.Plain, "Note: "+note)
	}
}
