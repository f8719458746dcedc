// Package grammar runs grammar rules, and holds library(dcg/basics) and library(dcg/high_order).
package grammar

import (
	"embed"
	"slices"

	"github.com/durableclause/durableclause/engine/iso"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

//go:embed *.pl
var sources embed.FS

// Part is this package's share of the library.
var Part = library.Part{
	Title:   "Grammars",
	Define:  define,
	Prolog:  sources,
	Modules: []string{"dcg/basics", "dcg/high_order", "pure_input", "pio"},
}

var phraseName = term.Intern("phrase")

func define(l *machine.Library) {
	l.Define("phrase", 2, func(m *machine.Machine, args []term.Term) bool {
		return callBody(m, args[0], listOrUnbound(m, args[1]), term.Nil)
	})
	l.Define("phrase", 3, func(m *machine.Machine, args []term.Term) bool {
		return callBody(m, args[0], listOrUnbound(m, args[1]), listOrUnbound(m, args[2]))
	})
	l.Define("call_dcg", 3, func(m *machine.Machine, args []term.Term) bool { return callBody(m, args[0], args[1], args[2]) })
	l.DeclareMeta(phraseName, machine.GrammarBody, machine.Data)
	l.DeclareMeta(phraseName, machine.GrammarBody, machine.Data, machine.Data)
	l.DeclareMeta(callDCGName, machine.GrammarBody, machine.Data, machine.Data)
	if !l.Version().Has(version.Expansion) {
		l.Define("expand_term", 2, func(m *machine.Machine, args []term.Term) bool {
			return m.Unify(args[1], iso.ExpandGrammar(m.Store, args[0]))
		})
	}
	l.Define("dcg_translate_rule", 2, func(m *machine.Machine, args []term.Term) bool {
		_, isRule := term.Match(args[0], iso.GrammarArrow, 2)
		return isRule && m.Unify(args[1], iso.ExpandGrammar(m.Store, args[0]))
	})
}

// listOrUnbound looks only at the first cell, so that a nested phrase/3 costs nothing for the length of its input.
func listOrUnbound(m *machine.Machine, t term.Term) term.Term {
	if _, isCell := term.Match(t, term.ConsName, 2); !isCell && t != term.Nil && !term.IsVar(t) {
		panic(m.Explain(m.TypeError("list", t), "a grammar reads a list; string_codes/2 makes one of text"))
	}
	return t
}

var (
	callDCGName = term.Intern("call_dcg")
	// controlNames are those of the bodies that are not a call to a nonterminal.
	controlNames = []term.Atom{term.Comma, term.Semicolon, '|', '!', term.Curly, term.Intern("->"), term.Intern("*->"), term.Intern(`\+`)}
)

func callBody(m *machine.Machine, body, input, rest term.Term) bool {
	module, body := machine.StripModule(m.Store, machine.User, body)
	if s, isString := body.(term.String); isString {
		return m.Unify(input, text.Codes.List(m, string(s), rest))
	}
	name, _ := body.(term.Atom)
	if c, ok := body.(*term.Compound); ok {
		name = c.Name
	}
	switch {
	case body == term.Nil || name == term.ConsName:
		return m.Unify(input, m.PartialList(m.Items(body), rest))
	case !term.IsCallable(body):
		panic(m.TypeError("callable", body))
	case !slices.Contains(controlNames, name):
		return m.Call(machine.Qualify(m.Store, module, body), input, rest)
	}
	head, goal := machine.SplitClause(iso.ExpandGrammar(m.Store, m.New(iso.GrammarArrow, phraseName, body)))
	return m.Unify(head, m.New(phraseName, input, rest)) && m.Call(machine.Qualify(m.Store, module, goal))
}
