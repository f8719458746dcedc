package modules

import (
	"fmt"
	"slices"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

var (
	opName          = term.Intern("op")
	asName          = term.Intern("as")
	exceptName      = term.Intern("except")
	nonterminalMark = term.Intern("//")
	// Everything is the import list of use_module/1.
	Everything = term.Intern("all")
)

// Interface is what a module exports. Its keys have no module.
type Interface struct {
	Predicates []machine.Key
	Operators  []syntax.Op
}

// ReadInterface reads the export list of module/2.
func ReadInterface(s *term.Store, exports term.Term) (exported Interface) {
	for _, export := range s.Items(exports) {
		if args, isOperator := term.Match(export, opName, 3); isOperator {
			exported.Operators = slices.AppendSeq(exported.Operators, library.Operators(s, args))
		} else {
			exported.Predicates = append(exported.Predicates, ReadIndicator(s, machine.User, export).In(machine.User))
		}
	}
	return exported
}

// ReadIndicator reads Name/Arity or Name//Arity, which may have a module in front.
func ReadIndicator(s *term.Store, context term.Atom, indicator term.Term) machine.Key {
	module, bare := machine.StripModule(s, context, indicator)
	c, ok := bare.(*term.Compound)
	if !ok || !c.Is(term.Slash, 2) && !c.Is(nonterminalMark, 2) {
		panic(s.TypeError("predicate_indicator", bare))
	}
	module, name := machine.StripModule(s, module, c.Args[0])
	if !term.IsAtom(name) {
		panic(s.TypeError("atom", name))
	}
	arity, ok := term.Deref(c.Args[1]).(term.Integer)
	switch {
	case !ok:
		panic(s.TypeError("integer", term.Deref(c.Args[1])))
	case arity < 0:
		panic(s.DomainError("not_less_than_zero", arity))
	case arity > machine.MaxArity:
		panic(s.RepresentationError("max_procedure_arity"))
	case c.Name == nonterminalMark:
		arity += 2
	}
	key, _ := machine.Callable(s, name)
	return machine.Key{Name: key.Name, Arity: int(arity), Module: module}
}

// Link is one imported predicate, and its key in the module that imports it.
type Link struct {
	Key machine.Key
	machine.Import
}

// Selection is what an import list takes from a module.
type Selection struct {
	Links     []Link
	Operators []syntax.Op
	// IsWhole says that the list is Everything or except(_).
	IsWhole bool
}

// Select applies an import list: Everything, except(List) or a List.
func Select(s *term.Store, from, into term.Atom, exported Interface, imports term.Term) Selection {
	selector := selector{store: s, from: from, into: into, exported: exported}
	if args, ok := term.Match(imports, exceptName, 1); ok {
		return selector.allBut(s.Items(args[0]))
	}
	if term.Deref(imports) == Everything {
		return selector.allBut(nil)
	}
	return selector.only(s.Items(imports))
}

type selector struct {
	store      *term.Store
	from, into term.Atom
	exported   Interface
}

func (x selector) only(items []term.Term) (selection Selection) {
	for _, item := range items {
		pattern, isOperator := term.Match(item, opName, 3)
		switch {
		case !isOperator:
			selection.Links = append(selection.Links, x.link(item, machine.Strong))
		case x.store.Ground(item):
			selection.Operators = slices.AppendSeq(selection.Operators, library.Operators(x.store, pattern))
		default:
			others := func(op syntax.Op) bool { return !x.matches(pattern, op) }
			selection.Operators = append(selection.Operators, slices.DeleteFunc(slices.Clone(x.exported.Operators), others)...)
		}
	}
	return selection
}

func (x selector) allBut(items []term.Term) Selection {
	selection := Selection{Operators: slices.Clone(x.exported.Operators), IsWhole: true}
	excepted := map[machine.Key]bool{}
	for _, item := range items {
		if pattern, isOperator := term.Match(item, opName, 3); isOperator {
			selection.Operators = slices.DeleteFunc(selection.Operators, func(op syntax.Op) bool { return x.matches(pattern, op) })
			continue
		}
		link := x.link(item, machine.Weak)
		excepted[link.From] = true
		if _, isRenamed := term.Match(item, asName, 2); isRenamed {
			selection.Links = append(selection.Links, link)
		}
	}
	x.store.Spend(len(x.exported.Predicates) * term.WorkPerGas)
	for _, key := range x.exported.Predicates {
		if from := key.In(x.from); !excepted[from] {
			selection.Links = append(selection.Links, Link{Key: key.In(x.into), Import: machine.Import{From: from, Strength: machine.Weak}})
		}
	}
	return selection
}

// link reads Name/Arity or Name/Arity as NewName.
func (x selector) link(item term.Term, strength machine.Strength) Link {
	x.store.Spend(term.WorkPerGas)
	renaming, isRenamed := term.Match(item, asName, 2)
	if isRenamed {
		item = renaming[0]
	}
	from := ReadIndicator(x.store, x.from, item).In(x.from)
	key := from.In(x.into)
	if isRenamed {
		key = ReadIndicator(x.store, x.into, x.store.New(term.Slash, renaming[1], term.Integer(from.Arity)))
	}
	if x.from == machine.LibraryModule {
		strength = machine.FromLibrary
	}
	return Link{Key: key, Import: machine.Import{From: from, Strength: strength}}
}

// matches reports whether the arguments of op/3, in which variables match anything, describe an operator.
func (x selector) matches(pattern []term.Term, op syntax.Op) bool {
	x.store.Spend(term.WorkPerGas)
	isText := func(t term.Term, want string) bool {
		text, _ := term.Text(t)
		return term.IsVar(t) || text == want
	}
	hasPriority := term.IsVar(pattern[0]) || term.Deref(pattern[0]) == term.Integer(op.Priority)
	return hasPriority && isText(pattern[1], op.Kind.String()) && isText(pattern[2], op.Name)
}

// IsNew reports whether a link changes what its key stands for. It throws if the key already stands for a predicate of another module.
func (l Link) IsNew(s *term.Store, names machine.Names) bool {
	earlier := names.Imported(l.Key)
	origin := machine.Origin(names, l.From)
	switch {
	case origin == l.Key:
		return false
	case earlier.Strength <= machine.FromLibrary:
		return earlier != l.Import
	case l.Strength == machine.FromLibrary:
		return false
	case machine.Origin(names, earlier.From) == origin:
		return l.Strength > earlier.Strength
	}
	clash := s.PermissionError("import", "procedure", machine.QualifiedIndicator(s, l.From))
	const advice = "%s is already imported from %s; leave one out with except([...]), or rename it with as"
	panic(s.Explain(clash, fmt.Sprintf(advice, l.Key.In(machine.User), Name(earlier.From.Module))))
}

// Name returns what the source calls a module.
func Name(module term.Atom) string {
	if module == machine.User {
		return "user"
	}
	return term.Spelling(module)
}

// Reexport adds a selection to what the importing module exports.
func (i *Interface) Reexport(selection Selection) {
	for _, link := range selection.Links {
		i.Predicates = append(i.Predicates, link.Key.In(machine.User))
	}
	i.Operators = append(i.Operators, selection.Operators...)
}
