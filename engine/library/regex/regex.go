// Package regex is SWI-Prolog's library(pcre), on Go's regexp. Matching takes
// linear time, and so look-around and back-references are refused.
package regex

import (
	"embed"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

//go:embed *.pl
var sources embed.FS

// Part is this package's share of the library.
var Part = library.Part{Title: "Regular expressions", Define: define, Prolog: sources, Modules: []string{"pcre"}}

func define(l *machine.Library) {
	l.Define("re_compile", 3, func(m *machine.Machine, args []term.Term) bool {
		e, how := prepare(m, args[0], args[2], "")
		return m.Unify(args[1], &compiled{Handle: m.NewHandle("regex"), expression: e, usage: how})
	})
	l.Define("re_match", 3, func(m *machine.Machine, args []term.Term) bool {
		return newSearch(m, args[0], args[1], args[2], "").next() != nil
	})
	l.Define("re_matchsub", 4, func(m *machine.Machine, args []term.Term) bool {
		s := newSearch(m, args[0], args[1], args[3], "")
		found := s.next()
		return found != nil && m.Unify(args[2], s.dict(found))
	})
	l.Define("$re_matches", 4, func(m *machine.Machine, args []term.Term) bool {
		s := newSearch(m, args[0], args[1], args[3], "")
		var dicts []term.Term
		for found := s.next(); found != nil; found = s.next() {
			dicts = s.gather(dicts, s.dict(found))
		}
		return m.Unify(args[2], m.List(dicts...))
	})
	l.Define("re_split", 4, split)
	l.Define("re_replace", 5, replace)
}

func split(m *machine.Machine, args []term.Term) bool {
	s := newSearch(m, args[0], args[1], args[3], "n")
	var pieces []term.Term
	done := 0
	for found := s.next(); found != nil; found = s.next() {
		pieces = s.gather(pieces, s.textForm().Excerpt(m, s.text[done:found[0]]), s.capture(found, 0, s.captureType))
		done = found[1]
	}
	return m.Unify(args[2], m.List(append(pieces, s.textForm().Excerpt(m, s.text[done:]))...))
}
