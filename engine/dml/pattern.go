package dml

import (
	"regexp"
	"strings"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// slotSyntax matches $$, $name and $name:type in a template of pattern/3.
var slotSyntax = regexp.MustCompile(`\$\$|\$([a-zA-Z_][a-zA-Z0-9_]*)(?::(integer|int|float|number|atom|string)\b)?`)

// slot is a named part of a template, with the text that comes before it.
type slot struct{ before, name, kind string }

func (sl slot) expression() string {
	switch sl.kind {
	case "int", "integer":
		return `([-+]?[0-9]+)`
	case "float", "number":
		return `([-+]?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)`
	}
	return `(.*?)`
}

func definePatterns(l *machine.Library) {
	define(l, "pattern", 3, func(s *Session, args []term.Term) bool {
		slots, rest := s.readTemplate(args[0])
		if term.IsVar(args[1]) {
			return s.Unify(args[1], s.fillTemplate(slots, rest, s.Items(args[2])))
		}
		return s.matchTemplate(slots, rest, s.text(args[1]), args[2])
	})
}

func (s *Session) readTemplate(template term.Term) (slots []slot, rest string) {
	text := s.text(template)
	s.Spend(len(text) * term.WorkPerGas)
	literals := slotSyntax.Split(text, -1)
	for i, match := range slotSyntax.FindAllStringSubmatch(text, -1) {
		rest += literals[i]
		switch {
		case match[1] == "":
			rest += "$"
		case rest == "" && slots != nil:
			panic(s.Explain(s.DomainError("pattern", template), "two slots need some text between them"))
		default:
			slots = append(slots, slot{before: rest, name: match[1], kind: match[2]})
			rest = ""
		}
	}
	return slots, rest + literals[len(literals)-1]
}

// pairValue returns the value of Name=Value in pairs, or nil.
func (s *Session) pairValue(pairs []term.Term, name string) term.Term {
	for _, pair := range pairs {
		sides, ok := term.Match(pair, term.Equals, 2)
		if !ok {
			panic(s.TypeError("name_equals_value", pair))
		}
		if s.text(sides[0]) == name {
			return sides[1]
		}
	}
	return nil
}

func (s *Session) fillTemplate(slots []slot, rest string, pairs []term.Term) term.Term {
	var out strings.Builder
	for _, sl := range slots {
		value := s.pairValue(pairs, sl.name)
		if value == nil {
			panic(s.ExistenceError("pattern_slot", s.Atom(sl.name)))
		}
		piece := sl.before + s.text(value)
		s.Charge(len(piece))
		out.WriteString(piece)
	}
	return term.String(out.String() + rest)
}

func (s *Session) matchTemplate(slots []slot, rest, text string, wanted term.Term) bool {
	var expression strings.Builder
	for _, sl := range slots {
		expression.WriteString(regexp.QuoteMeta(sl.before) + sl.expression())
	}
	s.Spend(expression.Len()*8*term.WorkPerGas + len(text)*(1+len(slots))*4)
	matcher, err := regexp.Compile(`(?s)^` + expression.String() + regexp.QuoteMeta(rest) + `$`)
	if err != nil {
		panic(s.ResourceError("pattern_size"))
	}
	match := matcher.FindStringSubmatch(text)
	if match == nil {
		return false
	}
	var found []term.Term
	for i, sl := range slots {
		value := s.slotValue(sl, strings.Clone(match[i+1]))
		if earlier := s.pairValue(found, sl.name); value == nil || earlier != nil && !s.Identical(earlier, value) {
			return false
		} else if earlier == nil {
			found = append(found, s.New(term.Equals, s.Atom(sl.name), value))
		}
	}
	// A list that names its pairs may have them in any order, and only some.
	given, isList := s.AsList(wanted)
	for _, pair := range given {
		sides, ok := term.Match(pair, term.Equals, 2)
		isList = isList && ok && !term.IsVar(sides[0])
	}
	if !isList {
		return s.Unify(wanted, s.List(found...))
	}
	for _, pair := range given {
		sides, _ := term.Match(pair, term.Equals, 2)
		if value := s.pairValue(found, s.text(sides[0])); value == nil || !s.Unify(sides[1], value) {
			return false
		}
	}
	return true
}

func (s *Session) slotValue(sl slot, text string) term.Term {
	switch sl.kind {
	case "", "string":
		return s.String(text)
	case "atom":
		return s.Atom(text)
	}
	number, _ := syntax.ParseNumber(s.Store, text)
	return number
}
