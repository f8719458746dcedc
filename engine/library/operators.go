package library

import (
	"iter"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// OperatorPriority returns an argument that must be a priority.
func OperatorPriority(s *term.Store, t term.Term) int {
	switch priority := term.Deref(t).(type) {
	case *term.BigInt:
		panic(s.RepresentationError("int64_t"))
	case term.Integer:
		if priority < 0 || priority > syntax.MaxPriority {
			panic(s.DomainError("operator_priority", priority))
		}
		return int(priority)
	}
	panic(s.TypeError("integer", t))
}

// OperatorKind returns an argument that must be xfx, fy or the like.
func OperatorKind(s *term.Store, t term.Term) syntax.Kind {
	kind, ok := syntax.ParseKind(atomName(s, t))
	if !ok {
		panic(s.DomainError("operator_specifier", t))
	}
	return kind
}

// Operators yields what the arguments of op/3 define, and throws where they are wrong.
func Operators(s *term.Store, args []term.Term) iter.Seq[syntax.Op] {
	const minForBar = 1001
	return func(yield func(syntax.Op) bool) {
		priority := OperatorPriority(s, args[0])
		kind := OperatorKind(s, args[1])
		names := []term.Term{machine.WithoutModule(args[2])}
		if !term.IsAtom(names[0]) {
			names = s.Items(names[0])
		}
		for _, t := range names {
			name := atomName(s, t)
			switch {
			case name == ",":
				panic(s.PermissionError("modify", "operator", t))
			case name == "|" && (kind > syntax.YFX || priority > 0 && priority < minForBar):
				panic(s.PermissionError("create", "operator", t))
			}
			if !yield(syntax.Op{Priority: priority, Kind: kind, Name: name}) {
				return
			}
		}
	}
}
