package dml

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/loader"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// text returns an argument as the text that a person or model will read.
func (s *Session) text(t term.Term) string {
	t = s.interpolated(t)
	if term.IsVar(t) {
		panic(s.InstantiationError())
	}
	if _, isDict := term.AsDict(t); isDict {
		return string(jsonterm.Encode(s.Store, t))
	}
	text := library.Write(s.Machine, t)
	s.Scan(len(text))
	return text
}

// answerText is text, but gives a list as JSON too.
func (s *Session) answerText(t term.Term) string {
	if _, isList := term.Match(t, term.ConsName, 2); !isList || !s.Version.Has(version.ListAnswers) {
		return s.text(t)
	}
	// Items throws for a list that has no end, which JSON cannot hold.
	s.Items(t)
	return string(jsonterm.Encode(s.Store, t))
}

// interpolated returns the string that a literal with placeholders stands for, and any other term as it is.
func (s *Session) interpolated(t term.Term) term.Term {
	args, ok := term.Match(t, loader.TemplateName, 2)
	if !ok {
		return term.Deref(t)
	}
	template, ok := term.Deref(args[0]).(*loader.Template)
	if !ok {
		return term.Deref(t)
	}
	var out strings.Builder
	values := s.Items(args[1])
	for i, hole := range template.Holes {
		var value term.Term
		if hole.IsVariable {
			value = values[0]
			values = values[1:]
		} else {
			value = s.placeholderParam(hole)
		}
		piece := template.Literals[i] + s.render(s.followPath(hole, value))
		s.Charge(len(piece))
		out.WriteString(piece)
	}
	out.WriteString(template.Literals[len(template.Holes)])
	return term.String(out.String())
}

func (s *Session) placeholderParam(hole loader.Hole) term.Term {
	name := hole.Name
	value, ok := s.paramNamed(name)
	if !ok && hole.MayBeSecret {
		return term.String("{" + name + "}")
	}
	if !ok {
		panic(s.Explain(s.ExistenceError("placeholder", s.Atom(name)),
			fmt.Sprintf("{%s} is neither a variable of this clause nor a parameter of the run", name)))
	}
	return value
}

// followPath returns what a placeholder's keys lead to, from the value of its name.
func (s *Session) followPath(hole loader.Hole, value term.Term) term.Term {
	for _, key := range hole.Path {
		if term.IsVar(value) {
			break
		}
		value = s.placeholderField(hole, value, key)
	}
	if term.IsVar(value) {
		panic(s.Explain(s.InstantiationError(), hole.String()+" has no value yet"))
	}
	return value
}

func (s *Session) placeholderField(hole loader.Hole, value term.Term, key string) term.Term {
	unfilled := hole.String() + " cannot be filled in"
	index, err := strconv.Atoi(key)
	isIndex := err == nil
	if dict, isDict := term.AsDict(value); isDict {
		field, ok := s.Lookup(dict, s.Atom(key))
		if !ok && isIndex {
			field, ok = s.Lookup(dict, term.Integer(index))
		}
		if !ok {
			panic(s.Explain(s.Error("existence_error", s.Atom("key"), s.Atom(key), value), unfilled))
		}
		return field
	}
	items, isList := s.AsList(value)
	if !isList || !isIndex {
		panic(s.Explain(s.TypeError("dict", value), unfilled))
	}
	if index >= len(items) {
		panic(s.Explain(s.Error("existence_error", s.Atom("index"), term.Integer(index), value), unfilled))
	}
	return term.Deref(items[index])
}

// render returns a value as it stands in a prompt: text and numbers bare, lists and dicts as JSON.
func (s *Session) render(value term.Term) string {
	_, isDict := term.AsDict(value)
	if _, isList := s.AsList(value); isList || isDict {
		return string(jsonterm.Encode(s.Store, value))
	}
	return library.Write(s.Machine, value)
}
