package dml

import (
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/internal/ordered"
)

// ImplicitParams are the parameters that a run may have without being given them.
var ImplicitParams = []string{"workspace_path", "trace", "gas_limit"}

type param struct {
	name  string
	value term.Term
	// isInherited says that the value is still another branch's.
	isInherited bool
}

func defineParams(l *machine.Library) {
	define(l, "param", 2, (*Session).param)
	define(l, "param", 3, (*Session).param)
}

// allParams returns those given, then the skill's defaults, then the implicit ones.
func (s *Session) allParams() []param {
	if s.params != nil {
		return s.params
	}
	if s.parentFanOut != nil && !s.isCompactor() {
		s.params = slices.Clone(s.parentFanOut.parent.params)
		for i := range s.params {
			s.Spend(1)
			s.params[i].isInherited = true
		}
		return s.params
	}
	var params []param
	add := func(name string, value term.Term) {
		s.Spend(len(params))
		if !slices.ContainsFunc(params, func(p param) bool { return p.name == name }) {
			params = append(params, param{name: name, value: value})
		}
	}
	for _, name := range ordered.Keys(s.settings.Params) {
		add(strings.ToLower(name), s.givenParam(name))
	}
	for _, declared := range s.unit.Params {
		if declared.Default != nil {
			add(declared.Name, s.Copy(declared.Default))
		}
	}
	add("workspace_path", term.String(effect.Workspace))
	add("trace", term.Bool(s.settings.Trace))
	if s.settings.Gas > 0 {
		add("gas_limit", term.Integer(s.settings.Gas))
	}
	s.params = params
	return params
}

func (s *Session) givenParam(name string) term.Term {
	given := s.fromJSON(s.settings.Params[name])
	example := ParamExample(s.unit, name)
	if example == nil {
		return given
	}
	value, err := TypedParam(s.Store, name, given, example)
	if err != nil {
		panic(s.Explain(s.DomainError("parameter", given), err.Error()))
	}
	return value
}

func (s *Session) paramNamed(name string) (term.Term, bool) {
	name = strings.ToLower(name)
	for i, p := range s.allParams() {
		s.Spend(1)
		if p.name == name {
			return s.paramAt(i), true
		}
	}
	return nil, false
}

func (s *Session) paramAt(index int) term.Term {
	p := &s.params[index]
	if p.isInherited {
		p.value = s.CopyToKeep(p.value)
		p.isInherited = false
	}
	return p.value
}

// param is param(?Name, -Value) and param(?Name, +Doc, -Value).
func (s *Session) param(args []term.Term) bool {
	out := args[len(args)-1]
	if term.IsVar(args[0]) {
		params := s.allParams()
		return library.Each(s.Machine, args, len(params), func(i int) bool {
			return s.Unify(args[0], s.Atom(params[i].name)) && s.Unify(out, s.paramAt(i))
		})
	}
	name := s.text(args[0])
	value, ok := s.paramNamed(name)
	if !ok {
		return s.failBecause("the run was given no parameter " + name)
	}
	return s.Unify(out, value)
}
