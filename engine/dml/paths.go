package dml

import (
	"slices"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// everyItem is the step of a path that spans a list.
const everyItem = "*"

func definePaths(l *machine.Library) {
	for _, arity := range []int{3, 4} {
		define(l, "dict_field", arity, func(s *Session, args []term.Term) bool {
			var value term.Term
			if dict, ok := term.AsDict(args[0]); ok {
				value, _ = s.looseField(dict, s.text(args[1]))
			}
			return s.valueOrDefault(value, args)
		})
		define(l, "json_get", arity, func(s *Session, args []term.Term) bool {
			value := args[0]
			for _, step := range s.pathSteps(args[1]) {
				value = s.descend(value, step)
			}
			return s.valueOrDefault(value, args)
		})
	}
	define(l, "json_gets", 3, func(s *Session, args []term.Term) bool {
		values, ok := s.gather(nil, args[0], s.pathSteps(args[1]), 0)
		return ok && s.Unify(args[2], s.List(values...))
	})
	define(l, "json_put", 4, func(s *Session, args []term.Term) bool {
		changed := s.put(args[0], s.pathSteps(args[1]), args[2], 0)
		return changed != nil && s.Unify(args[3], changed)
	})
	define(l, "json_text", 2, func(s *Session, args []term.Term) bool {
		if term.IsVar(args[0]) {
			return s.Unify(args[0], s.fromJSON([]byte(s.text(args[1]))))
		}
		if term.IsVar(args[1]) {
			return s.Unify(args[1], s.Atom(string(jsonterm.Encode(s.Store, args[0]))))
		}
		return s.Unify(s.fromJSON(jsonterm.Encode(s.Store, args[0])), s.fromJSON([]byte(s.text(args[1]))))
	})
}

// valueOrDefault binds the last argument to value or, if that is nil, to the default in a call with four arguments.
func (s *Session) valueOrDefault(value term.Term, args []term.Term) bool {
	if value == nil && len(args) == 4 {
		value = args[2]
	}
	return value != nil && s.Unify(args[len(args)-1], value)
}

// pathSteps splits "a.0.b", or reads [a, 0, b].
func (s *Session) pathSteps(path term.Term) (steps []string) {
	items, isList := s.AsList(path)
	if !isList {
		if text := s.text(path); text != "" {
			steps = strings.Split(text, ".")
		}
	}
	for _, item := range items {
		steps = append(steps, s.text(item))
	}
	s.Charge(len(steps) * 16)
	return steps
}

// descend returns what is under a key or index of value, or nil.
func (s *Session) descend(value term.Term, step string) (found term.Term) {
	if step == everyItem {
		return nil
	}
	if dict, ok := term.AsDict(value); ok {
		found, _ = s.looseField(dict, step)
	} else if index, err := strconv.Atoi(step); err == nil && index >= 0 {
		s.EachItem(value, func(item term.Term) bool {
			index--
			if index < 0 {
				found = item
			}
			return found == nil
		})
	}
	return found
}

// gather adds what a path leads to, and reports whether it got as far as its first * or its end.
func (s *Session) gather(values []term.Term, value term.Term, steps []string, depth int) ([]term.Term, bool) {
	for i, step := range steps {
		if step == everyItem {
			items, isList := s.AsList(value)
			for _, item := range items {
				values, _ = s.gather(values, item, steps[i+1:], s.Descend(depth))
			}
			return values, isList
		}
		value = s.descend(value, step)
		if value == nil {
			return values, false
		}
	}
	s.Charge(16)
	return append(values, value), true
}

// put returns a dict with a value at a path of keys, or nil if something other than a dict is in the way.
func (s *Session) put(into term.Term, steps []string, value term.Term, depth int) term.Term {
	if len(steps) == 0 {
		return value
	}
	dict, ok := term.AsDict(into)
	if !ok {
		return nil
	}
	pairs := make([]term.Pair, dict.Len())
	for i := range pairs {
		pairs[i] = dict.At(i)
	}
	at := s.looseIndex(dict, steps[0])
	if at < 0 {
		at = 0
		pairs = slices.Insert(pairs, 0, term.Pair{Key: s.Atom(steps[0]), Value: s.NewDict(jsonterm.Tag, nil)})
	}
	pairs[at].Value = s.put(pairs[at].Value, steps[1:], value, s.Descend(depth))
	if pairs[at].Value == nil {
		return nil
	}
	return s.NewDict(dict.Tag(), pairs)
}
