// Package library assembles the predicates that every skill can call. The
// predicates themselves are in the packages below it, one Part each.
package library

import (
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/durableclause/durableclause/engine/iso"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// Part is one area of the library.
type Part struct {
	// Title heads the part in the predicate index.
	Title string
	// Define adds the predicates written in Go.
	Define func(l *machine.Library)
	// Prolog holds *.pl files. Their only directive is meta_predicate/1, in which
	// 0 is a machine.CalledGoal, ^ a machine.InspectedGoal, and : other data that a module passes as Module:Data.
	Prolog fs.FS
	// Modules are the names, such as dcg/basics, that use_module(library(_)) knows this part by.
	Modules []string
	// Operators come into force when a skill loads one of the Modules.
	Operators []syntax.Op
	// Since, if set, leaves the part out of the versions without this change, and Until out of those with it.
	Since, Until version.Change
}

// Interruptible returns the part with builtins that a time limit may stop midway: see machine.Library.DefineInterruptible.
func (p Part) Interruptible() Part {
	define := p.Define
	p.Define = func(l *machine.Library) { l.DefineInterruptible(define) }
	return p
}

// IsIn reports whether a version of the engine has the part.
func (p Part) IsIn(number version.Number) bool {
	return (p.Since == "" || number.Has(p.Since)) && (p.Until == "" || !number.Has(p.Until))
}

// Library is the compiled parts.
type Library struct {
	*machine.Library
	operators map[string][]syntax.Op
}

// Module returns the operators of library(name), and whether there is such a module.
func (l *Library) Module(name string) ([]syntax.Op, bool) {
	ops, ok := l.operators[name]
	return ops, ok
}

// Build compiles the parts that a version of the engine has. It panics if one is malformed.
func Build(number version.Number, parts ...Part) *Library {
	l := &Library{Library: machine.NewLibrary(number), operators: map[string][]syntax.Op{}}
	l.Define("$has_change", 1, hasChange)
	l.Define("$options", 4, readOptions)
	store := term.NewStore(term.Unlimited)
	var clauses []term.Term
	for _, part := range parts {
		if !part.IsIn(number) {
			continue
		}
		keys := l.DefinedBy(part.Define)
		for _, module := range part.Modules {
			l.operators[module] = part.Operators
		}
		for _, clause := range part.read(store) {
			if directive, ok := term.Match(clause, term.Neck, 1); ok {
				l.declare(directive[0])
				continue
			}
			clause = iso.ExpandGrammar(store, clause)
			clauses = append(clauses, clause)
			head, _ := machine.SplitClause(clause)
			key, _ := machine.Callable(store, head)
			keys = append(keys, key)
		}
		l.AddModules(part.Modules, slices.Compact(keys))
	}
	declareStateless(l.Library)
	for _, clause := range clauses {
		l.AddClause(clause)
	}
	return l
}

func hasChange(m *machine.Machine, args []term.Term) bool {
	name, _ := term.AtomText(args[0])
	return m.Version.Has(version.Change(name))
}

func (p Part) read(store *term.Store) (clauses []term.Term) {
	if p.Prolog == nil {
		return nil
	}
	options := &syntax.Options{ProgramText: true}
	if p.Operators != nil {
		options.Ops = syntax.DefaultOps()
		for _, op := range p.Operators {
			options.Ops.Define(op.Priority, op.Kind, op.Name)
		}
	}
	for _, name := range must(fs.Glob(p.Prolog, "*.pl")) {
		reader := syntax.NewReader(store, syntax.NewSource(name, string(must(fs.ReadFile(p.Prolog, name)))), options)
		for clause, err := reader.Next(); !errors.Is(err, io.EOF); clause, err = reader.Next() {
			clauses = append(clauses, must(clause, err).Term)
		}
	}
	return clauses
}

func must[T []string | []byte | syntax.Clause](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	metaPredicateName = term.Intern("meta_predicate")
	grammarMark       = term.Intern("//")
)

func (l *Library) declare(directive term.Term) {
	args, ok := term.Match(directive, metaPredicateName, 1)
	if !ok {
		panic("library: the only directive is meta_predicate/1")
	}
	for _, head := range Conjuncts(args[0]) {
		c := head.(*term.Compound)
		kinds := make([]machine.MetaArg, len(c.Args))
		var qualified []int
		for i, arg := range c.Args {
			kinds[i] = MetaArgOf(arg)
			if kinds[i] != machine.Data || arg == term.Colon {
				qualified = append(qualified, i)
			}
		}
		l.DeclareQualified(machine.Key{Name: c.Name, Arity: len(c.Args)}, qualified...)
		if slices.ContainsFunc(kinds, func(kind machine.MetaArg) bool { return kind != machine.Data }) {
			l.DeclareMeta(c.Name, kinds...)
		}
	}
}

// MetaArgOf reads one argument of a meta_predicate declaration.
func MetaArgOf(spec term.Term) machine.MetaArg {
	if extra, ok := spec.(term.Integer); ok && extra >= 0 {
		return machine.MetaArg(extra)
	}
	switch spec {
	case term.Atom('^'):
		return machine.InspectedGoal
	case grammarMark:
		return machine.GrammarBody
	}
	return machine.Data
}

// Conjuncts returns the terms of (A, B, ...) in program text.
func Conjuncts(t term.Term) (terms []term.Term) {
	for args, ok := term.Match(t, term.Comma, 2); ok; args, ok = term.Match(t, term.Comma, 2) {
		terms = append(terms, term.Deref(args[0]))
		t = args[1]
	}
	return append(terms, term.Deref(t))
}
