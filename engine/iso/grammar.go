package iso

import (
	"slices"

	prolog "github.com/ichiban/prolog/engine"

	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

var (
	// GrammarArrow is the name of a grammar rule.
	GrammarArrow = term.Intern("-->")

	phraseName   = term.Intern("phrase")
	ifThenName   = term.Intern("->")
	softIfName   = term.Intern("*->")
	negationName = term.Intern(`\+`)
	// softMark tags the condition of a *->, which ichiban's translator lacks, while it passes as a ->.
	softMark = term.Intern("$soft")
)

// ExpandGrammar translates a grammar rule into a clause, and returns any other term as it is.
func ExpandGrammar(s *term.Store, clause term.Term) term.Term {
	rule, ok := term.Match(clause, GrammarArrow, 2)
	if !ok {
		return clause
	}
	head := rule[0]
	pushback, hasPushback := term.Match(head, term.Comma, 2)
	if hasPushback && term.IsVar(pushback[1]) && s.Version.Has(version.LibraryCorrections) {
		return withVariablePushback(s, pushback[0], pushback[1], rule[1])
	}
	if hasPushback {
		head = term.Comma.Apply(nonterminal(s, pushback[0]), exportBody(s, pushback[1], 0))
	} else {
		head = nonterminal(s, head)
	}
	expanded := apply(s, prolog.ExpandTerm, GrammarArrow.Apply(head, exportBody(s, rule[1], 0)))
	parts, ok := term.Match(expanded, term.Neck, 2)
	if !ok {
		panic(s.DomainError("grammar_rule", clause))
	}
	restoreSoftCuts(parts[1])
	if s.Version.Has(version.Modules) {
		restoreModules(s, parts)
	}
	return expanded
}

// withVariablePushback translates Head, List --> Body where only the body gives the list, which ichiban's translator refuses.
func withVariablePushback(s *term.Store, head, list, body term.Term) term.Term {
	clause := ExpandGrammar(s, s.New(GrammarArrow, head, body)).(*term.Compound)
	translated := clause.Args[0].(*term.Compound)
	if translated.Is(term.Colon, 2) {
		translated = translated.Args[1].(*term.Compound)
	}
	last := len(translated.Args) - 1
	afterBody, rest := translated.Args[last], s.NewVar()
	translated.Args[last] = rest
	clause.Args[1] = s.New(term.Comma, clause.Args[1], s.New(phraseName, list, rest, afterBody))
	return clause
}

func nonterminal(s *term.Store, t term.Term) term.Term {
	t = term.Deref(t)
	if uninterned, ok := t.(term.UninternedAtom); ok {
		return s.Functor(string(uninterned))
	}
	if !term.IsCallable(t) {
		panic(s.TypeError("callable", t))
	}
	return t
}

// exportBody rewrites the SWI-Prolog forms in a grammar body to ISO's.
func exportBody(s *term.Store, body term.Term, depth int) term.Term {
	s.Spend(term.WorkPerGas)
	export := func(t term.Term) term.Term { return exportBody(s, t, s.Descend(depth)) }
	switch t := term.Deref(body).(type) {
	case *term.Var:
		return phraseName.Apply(t)
	case term.EmptyList:
		return stockNil
	case term.String:
		var codes []term.Term
		s.Charge(len(t) * 16)
		for _, r := range t {
			codes = append(codes, term.Integer(r))
		}
		return prolog.List(codes...)
	case *term.Compound:
		switch {
		case t.Is(term.ConsName, 2):
			return prolog.List(s.Items(t)...)
		case t.Is(term.Comma, 2), t.Is(term.Semicolon, 2), t.Is(ifThenName, 2):
			return t.Name.Apply(export(t.Args[0]), export(t.Args[1]))
		case t.Is('|', 2):
			return term.Semicolon.Apply(export(t.Args[0]), export(t.Args[1]))
		case t.Is(softIfName, 2):
			return ifThenName.Apply(term.Comma.Apply(softMark, export(t.Args[0])), export(t.Args[1]))
		case t.Is(negationName, 1):
			return negationName.Apply(export(t.Args[0]))
		}
	}
	if term.Deref(body) == term.Curly {
		return stockNil
	}
	return nonterminal(s, body)
}

// restoreSoftCuts turns ('$soft'(S0, S), If -> Then) into (S0 = S, If *-> Then).
func restoreSoftCuts(body term.Term) {
	for pending := []term.Term{body}; len(pending) > 0; {
		c, ok := pending[0].(*term.Compound)
		pending = pending[1:]
		if !ok || !c.Is(term.Comma, 2) && !c.Is(term.Semicolon, 2) && !c.Is(ifThenName, 2) && !c.Is(negationName, 1) {
			continue
		}
		pending = append(pending, c.Args...)
		if condition, ok := term.Match(c.Args[0], term.Comma, 2); ok && c.Name == ifThenName {
			if mark, ok := condition[0].(*term.Compound); ok && mark.Is(softMark, 2) {
				c.Name = softIfName
				mark.Name = term.Equals
			}
		}
	}
}

// restoreModules turns each :(Module, Nonterminal, S0, S) among these goals, in place, into Module:Goal.
func restoreModules(s *term.Store, goals []term.Term) {
	for pending := slices.Clone(goals); len(pending) > 0; pending = pending[1:] {
		s.Spend(1)
		c, ok := pending[0].(*term.Compound)
		switch {
		case !ok:
		case c.Is(term.Colon, 4):
			c.Args = []term.Term{c.Args[0], withLists(s, c.Args[1], c.Args[2], c.Args[3])}
		case c.Is(term.Comma, 2), c.Is(term.Semicolon, 2), c.Is(ifThenName, 2), c.Is(softIfName, 2), c.Is(negationName, 1):
			pending = append(pending, c.Args...)
		}
	}
}

// withLists returns the goal for a grammar body.
func withLists(s *term.Store, body, input, rest term.Term) term.Term {
	switch t := term.Deref(body).(type) {
	case term.UninternedAtom:
		return s.New(s.Functor(string(t)), input, rest)
	case term.Atom:
		if t != '!' && t != term.Curly {
			return s.New(t, input, rest)
		}
	case *term.Compound:
		if !slices.Contains(notNonterminals, t.Name) {
			return s.New(t.Name, append(slices.Clone(t.Args), input, rest)...)
		}
	}
	return s.New(phraseName, body, input, rest)
}

var notNonterminals = []term.Atom{term.Comma, term.Semicolon, '|', term.Colon, term.Curly, term.ConsName, ifThenName, softIfName, negationName}
