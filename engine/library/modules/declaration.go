package modules

import (
	"slices"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

func defineDeclarations(l *machine.Library) {
	// '$declare_meta'(+Module:Head)
	l.Define("$declare_meta", 1, func(m *machine.Machine, args []term.Term) bool {
		m.DeclareMeta(ReadMeta(m.Store, machine.User, args[0]))
		return true
	})
	l.Define("$declare_det", 1, func(m *machine.Machine, args []term.Term) bool {
		m.DeclareDet(ReadIndicator(m.Store, machine.User, args[0]))
		return true
	})
	// '$call_clauses'(+Module:Goal) goes past the predicate's declarations.
	l.Define("$call_clauses", 1, func(m *machine.Machine, args []term.Term) bool {
		key, goalArgs := machine.QualifiedHead(m.Store, machine.User, args[0])
		p := m.Predicate(key)
		return p != nil && m.Enter(p, goalArgs, nil)
	})
	l.Define("$is_hint", 1, func(m *machine.Machine, args []term.Term) bool {
		key, _ := machine.Callable(m.Store, args[0])
		return IsHint(key)
	})
	l.Define("$has_library", 1, func(m *machine.Machine, args []term.Term) bool {
		status := StatusOf(m.Library(), LibraryPath(m.Store, args[0]))
		return status == Present || status == Needless
	})
}

// ReadMeta reads one head of a meta_predicate declaration.
func ReadMeta(s *term.Store, context term.Atom, head term.Term) (machine.Key, machine.MetaDeclaration) {
	const mostExtra = 9
	key, args := machine.QualifiedHead(s, context, head)
	declaration := make(machine.MetaDeclaration, len(args))
	for i, arg := range args {
		declaration[i] = term.Deref(arg)
		extra, isInteger := declaration[i].(term.Integer)
		name, _ := term.AtomText(declaration[i])
		isKnown := slices.Contains([]string{":", "^", "//", "+", "-", "?", "*", "@", "++", "--"}, name)
		if !isKnown && (!isInteger || extra < 0 || extra > mostExtra) {
			panic(s.Explain(s.DomainError("meta_argument_specifier", arg), "use 0 to 9, :, ^, //, +, - or ?"))
		}
	}
	return key, declaration
}

// hints are directives for compilers, debuggers and readers. They are not predicates, since skills use such names for facts.
var hints = []string{
	"mode/1", "public/1", "volatile/1", "non_terminal/1", "noprofile/1", "predicate_options/3", "require/1",
	"license/1", "license/2", "license/3",
}

// IsHint reports whether a directive of this name and arity changes nothing that a program could see.
func IsHint(key machine.Key) bool { return slices.Contains(hints, key.In(machine.User).String()) }
