// Package streams is the library's input and output: format/2, the writing and
// reading of terms and characters, and the streams that they use.
//
// Every stream is in memory. Package dml makes files of them: it passes a file's text
// to NewInput, and saves what it drains from a NewOutput stream.
package streams

import (
	"embed"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

//go:embed *.pl
var sources embed.FS

// Part is this package's share of the library.
var Part = library.Part{
	Title:   "Input and output",
	Define:  define,
	Prolog:  sources,
	Modules: []string{"readutil", "listing", "charsio", "codesio", "streams", "ansi_term", "debug", "writef", "pprint"},
}

func define(l *machine.Library) {
	defineWriting(l)
	defineReading(l)
	defineControl(l)
	l.Define("format", 1, func(m *machine.Machine, args []term.Term) bool {
		return format(m, sinkOf(m, currentOutputName), args[0], term.Nil)
	})
	l.Define("format", 2, func(m *machine.Machine, args []term.Term) bool {
		return format(m, sinkOf(m, currentOutputName), args[0], args[1])
	})
	l.Define("format", 3, func(m *machine.Machine, args []term.Term) bool {
		return format(m, sinkOf(m, args[0]), args[1], args[2])
	})
	l.Define("$describe", 2, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[1], m.String(library.Describe(m.Store, args[0])))
	})
	l.Define("$listed", 4, listed)
	l.Define("$format_resume", 2, resumeFormat)
	l.Define("$begin_capture", 3, beginCapture)
	l.Define("$end_capture", 3, endCapture)
}
