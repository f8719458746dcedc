// Package regex is SWI-Prolog's library(pcre). The packages below it read patterns and match them.
package regex

import (
	"embed"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

//go:embed *.pl
var sources embed.FS

// Part is this package's share of the library.
var Part = library.Part{Title: "Regular expressions", Define: define, Prolog: sources, Modules: []string{"pcre"}}

func define(l *machine.Library) {
	l.Define("re_compile", 3, func(m *machine.Machine, args []term.Term) bool {
		e, how := caches.Of(m).prepare(m, forCompile, args[0], args[2])
		return m.Unify(args[1], &compiled{Handle: m.NewHandle("regex"), expression: e, usage: how})
	})
	l.Define("re_match", 3, func(m *machine.Machine, args []term.Term) bool {
		s := newSearch(m, forMatch, args[0], args[1], args[2])
		return s.next()
	})
	l.Define("re_matchsub", 4, func(m *machine.Machine, args []term.Term) bool {
		s := newSearch(m, forMatchSub, args[0], args[1], args[3])
		return s.next() && m.Unify(args[2], s.dict())
	})
	l.Define("$re_matches", 4, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[2], nextMatches(m, newSearch(m, forFold, args[0], args[1], args[3])))
	})
	l.Define("$re_more", 2, func(m *machine.Machine, args []term.Term) bool {
		rest, ok := args[0].(*fold)
		if !ok {
			panic(m.TypeError("search", args[0]))
		}
		return m.Unify(args[1], nextMatches(m, rest.search))
	})
	l.Define("re_split", 4, split)
	l.Define("re_replace", 5, replace)
}

// fold is the rest of a search of re_foldl/6.
type fold struct {
	term.Handle
	search search
}

func (f *fold) Count(c *term.Census) {
	c.AddText(f.search.subject)
	c.AddHolder(f.search.expression)
}

var moreName = term.Intern("more")

// nextMatches returns a list of matches. So that a long text needs little memory, it may end early in more(Fold).
// Before version.PerlPatterns it is whole, so that an error in any match comes before the first call of the goal.
func nextMatches(m *machine.Machine, s search) term.Term {
	const atOnce = 64
	s.m = m
	s.cache = caches.Of(m)
	s.gathered = 0
	var dicts []term.Term
	for s.next() {
		dicts = s.gather(dicts, s.dict())
		if len(dicts) == atOnce && s.cache.isPerl {
			return m.PartialList(dicts, m.New(moreName, &fold{Handle: m.NewHandle("search"), search: s}))
		}
	}
	return m.List(dicts...)
}

// split is re_split(+Pattern, +Text, -Pieces, +Options).
func split(m *machine.Machine, args []term.Term) bool {
	s := newSearch(m, forSplit, args[0], args[1], args[3])
	var pieces []term.Term
	done := 0
	for s.next() {
		start, end := s.span(0)
		if s.cache.isPerl {
			pieces = s.gather(pieces, s.piece(done, start), s.piece(start, end))
		} else {
			pieces = s.gather(pieces, s.piece(done, start), s.capture(0, s.captureType))
		}
		done = end
	}
	return m.Unify(args[2], m.List(append(pieces, s.piece(done, len(s.subject)))...))
}

func (s *search) piece(start, end int) term.Term {
	if s.cache.isPerl && s.captureType == asNumber {
		if n, ok := syntax.ParseNumber(s.m.Store, s.subject[start:end]); ok {
			return n
		}
	}
	return s.part(s.textForm(), start, end)
}
