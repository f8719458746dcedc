package loader

import (
	"fmt"
	"path"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// directiveVersion1 applies what the first version knew of a directive. It left all mistakes to the run.
func (l *loader) directiveVersion1(clause *Clause) {
	goal := clause.Body
	for _, one := range library.Conjuncts(goal) {
		l.RequiresSandbox = l.RequiresSandbox || one == requireSandboxName
		c, ok := one.(*term.Compound)
		if !ok {
			continue
		}
		switch (machine.Key{Name: c.Name, Arity: len(c.Args)}).String() {
		case "op/3":
			l.operatorsVersion1(c.Args)
		case "module/2":
			for _, export := range l.oneOrList(c.Args[1]) {
				if args, ok := term.Match(export, term.Intern("op"), 3); ok {
					l.operatorsVersion1(args)
				}
			}
		case "set_prolog_flag/2":
			l.setFlag(c.Args[0], c.Args[1])
		case "use_module/1", "use_module/2", "ensure_loaded/1":
			l.librariesVersion1(clause, c.Args[0])
		case "dynamic/1":
			l.dynamicVersion1(c.Args[0])
		case "meta_predicate/1":
			for _, head := range library.Conjuncts(c.Args[0]) {
				if c, ok := head.(*term.Compound); ok {
					l.noteDeclaredMeta(machine.Key{Name: c.Name, Arity: len(c.Args)}, c.Args)
				}
			}
		case "param/2", "param/3":
			l.declareParam(clause, c.Args)
			if one == goal {
				clause.Body = nil
			}
		case "tool/1", "tool/2", "tool/3":
			l.warn(clause, toolDirective)
			clause.Body = nil
		case "initialization/1", "initialization/2":
			if one == goal {
				clause.Body = c.Args[0]
				clause.Deferred = true
			}
		}
	}
	l.consultsVersion1(clause)
}

func (l *loader) operatorsVersion1(args []term.Term) {
	priority, _ := args[0].(term.Integer)
	kindName, _ := term.AtomText(args[1])
	kind, ok := syntax.ParseKind(kindName)
	if !ok || priority < 0 || priority > syntax.MaxPriority {
		return // Running the directive says what is wrong with it.
	}
	for _, name := range l.oneOrList(args[2]) {
		if text, ok := term.AtomText(name); ok && text != "," {
			l.defineOperator(machine.User, syntax.Op{Priority: int(priority), Kind: kind, Name: text})
		}
	}
}

func (l *loader) librariesVersion1(clause *Clause, specs term.Term) {
	for _, spec := range l.oneOrList(specs) {
		args, ok := term.Match(spec, libraryName, 1)
		if !ok {
			continue
		}
		name := syntax.Write(l.store, args[0], syntax.WriteOptions{})
		ops, known := l.library.Module(name)
		if !known {
			l.warn(clause, fmt.Sprintf("DML has no library(%s), so this loads nothing", name))
		}
		l.Modules = append(l.Modules, name)
		// The other libraries with operators were unknown, and loaded nothing.
		if path.Base(name) != "clpfd" {
			continue
		}
		for _, op := range ops {
			l.defineOperator(machine.User, op)
		}
	}
}

func (l *loader) dynamicVersion1(specs term.Term) {
	for _, spec := range l.oneOrList(specs) {
		for _, one := range library.Conjuncts(spec) {
			c, ok := machine.WithoutModule(one).(*term.Compound)
			if !ok || len(c.Args) != 2 {
				continue
			}
			name, isName := machine.WithoutModule(c.Args[0]).(term.Atom)
			arity, isArity := c.Args[1].(term.Integer)
			if c.Name != term.Slash {
				arity += 2
			}
			if isName && isArity {
				l.Defined[machine.Key{Name: name, Arity: int(arity)}] = true
			}
		}
	}
}

// consultsVersion1 reads at once each file that a clause names, also in include/1.
func (l *loader) consultsVersion1(clause *Clause) {
	for goal := range l.Goals(clause) {
		how, ok := l.requestOf(goal)
		if !ok || how.reexports || how.name == "autoload" {
			continue
		}
		for _, spec := range l.oneOrList(how.specs) {
			if name, ok := term.Text(spec); ok {
				l.consult(clause, name, request{isCertain: clause.Head == nil})
			}
		}
	}
}
