package loader

import (
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/modules"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

const toolDirective = "this directive does nothing; write tool(Head, Description) :- Body."

var (
	libraryName        = term.Intern("library")
	requireSandboxName = term.Intern("require_sandbox")
	asName             = term.Intern("as")
)

// unsupported says what to do in place of a directive of SWI-Prolog.
var unsupported = map[string]string{
	"module_transparent/1":    "declare the arguments that are goals with meta_predicate/1",
	"module/3":                "use module/2",
	"set_module/1":            "every module sees user, and no other",
	"load_files/1":            "use consult/1",
	"load_files/2":            "use consult/1 or use_module/1,2",
	"use_foreign_library/1":   "run a program with exec/2",
	"thread_initialization/1": "use initialization/1",
	"at_halt/1":               "use setup_call_cleanup/3",
}

// directive applies what a directive means for reading the rest, and keeps what a run must do of it.
func (l *loader) directive(clause *Clause, goal term.Term) {
	clause.Body = goal
	if !l.has(version.CheckedDirectives) {
		l.directiveVersion1(clause)
		return
	}
	clause.Body = l.declare(clause, clause.Module, goal, 0)
	if clause.Body == term.True {
		clause.Body = nil
	}
}

// declare goes through a conjunction, and returns what is left of it.
func (l *loader) declare(clause *Clause, context term.Atom, goal term.Term, depth int) term.Term {
	depth = l.store.Descend(depth)
	c, isCompound := goal.(*term.Compound)
	switch {
	case isCompound && c.Is(term.Comma, 2):
		c.Args[0] = l.declare(clause, context, c.Args[0], depth)
		c.Args[1] = l.declare(clause, context, c.Args[1], depth)
		if c.Args[0] == term.True && c.Args[1] == term.True {
			return term.True
		}
	case isCompound && c.Is(term.Colon, 2) && moduleOf(c.Args[0]) != anyModule:
		c.Args[1] = l.declare(clause, moduleOf(c.Args[0]), c.Args[1], depth)
	default:
		return l.declareOne(clause, Goal{module: context, resolver: l.resolver}.with(goal, 0))
	}
	return goal
}

// declareOne returns the goal that a run must call in place of one of a directive, or true.
func (l *loader) declareOne(clause *Clause, goal Goal) term.Term {
	key, _ := goal.Key()
	if l.Defined[key] {
		l.findConsults(clause, goal)
		return goal.Term
	}
	args, indicator := goal.Args(), key.In(machine.User).String()
	if advice, ok := unsupported[indicator]; ok {
		l.reject(clause, fmt.Sprintf("the directive %s is not supported; %s", indicator, advice))
		return term.True
	}
	switch indicator {
	case "require_sandbox/0":
		l.RequiresSandbox = true
	case "module/2":
		return l.declareModule(clause, args[0], args[1])
	case "export/1":
		l.export(goal.module, args[0])
	case "import/1":
		from, spec := machine.StripModule(l.store, goal.module, args[0])
		l.importModule(clause, from, request{into: goal.module, imports: l.store.List(spec)})
	case "op/3":
		areUsers := l.declareOperators(goal.module, args)
		if !areUsers {
			return term.True
		}
	case "set_prolog_flag/2":
		l.setFlag(args[0], args[1])
	case "encoding/1":
		l.checkEncoding(clause, args[0])
		return term.True
	case "dynamic/1", "dynamic/2", "thread_local/1", "multifile/1", "discontiguous/1":
		l.declarePredicates(goal.module, args[0])
	case "meta_predicate/1":
		l.declareMeta(goal.module, args[0])
	case "param/2", "param/3":
		l.declareParam(clause, args)
		if goal.Term == clause.Body {
			return term.True
		}
	case "tool/1", "tool/2", "tool/3":
		l.warn(clause, toolDirective)
		return term.True
	case "initialization/1", "initialization/2":
		return l.initialization(clause, goal)
	case "begin_tests/1", "begin_tests/2":
		l.in.tests = clause
		return term.True
	default:
		return l.declareOther(clause, goal)
	}
	return goal.Term
}

func (l *loader) declareOther(clause *Clause, goal Goal) term.Term {
	key, _ := goal.Key()
	how, isRequest := l.requestOf(goal)
	switch {
	case modules.IsHint(key):
		return term.True
	case isRequest && how.name == "include":
		l.include(clause, how.specs)
		return term.True
	case isRequest:
		how.isCertain = true
		l.loadAll(clause, how)
	default:
		l.findConsults(clause, goal)
	}
	return goal.Term
}

// initialization makes a directive of its own for the goal, which runs when the file has loaded.
func (l *loader) initialization(clause *Clause, goal Goal) term.Term {
	args := goal.Args()
	when := "after_load"
	if len(args) == 2 {
		when = library.Brief(l.store, args[1])
	}
	switch when {
	case "now":
		return l.declare(clause, goal.module, args[0], 0)
	case "after_load", "program":
		deferred := &Clause{Written: clause.Written, File: clause.File, Module: goal.module, Body: args[0], Deferred: true}
		l.noteConsults(deferred)
		l.add(deferred)
	case "main":
		l.reject(clause, "initialization(Goal, main) is not supported, since a run starts at agent_main; call the goal from there")
	default:
		l.reject(clause, fmt.Sprintf("initialization(Goal, %s) is not supported; use now, after_load or program", when))
	}
	return term.True
}

func (l *loader) setFlag(flag, value term.Term) {
	if isQuotesFlag(flag) {
		if quotes, ok := library.ParseQuotes(value); ok {
			l.Syntax.DoubleQuotes = quotes
		}
	}
}

func isQuotesFlag(flag term.Term) bool {
	name, _ := term.AtomText(flag)
	return name == "double_quotes"
}

// checkEncoding accepts UTF-8, and the encodings that agree with it on a file of ASCII characters.
func (l *loader) checkEncoding(clause *Clause, encoding term.Term) {
	text := clause.File.Source.Text
	switch name := library.Brief(l.store, encoding); name {
	case "utf8", "'UTF-8'":
	case "ascii", "iso_latin_1", "text", "octet":
		l.store.Scan(len(text))
		if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
			l.reject(clause, fmt.Sprintf("encoding(%s) is not supported for a file with other than ASCII characters; save it as UTF-8", name))
		}
	default:
		l.reject(clause, fmt.Sprintf("encoding(%s) is not supported; save the file as UTF-8", name))
	}
}

// eachSpec yields each term of a list or conjunction, with its module. It skips variables, which only a run can judge.
func (l *loader) eachSpec(context term.Atom, specs term.Term) iter.Seq2[term.Atom, term.Term] {
	type spec struct {
		module term.Atom
		term   term.Term
	}
	return func(yield func(term.Atom, term.Term) bool) {
		for pending := []spec{{module: context, term: specs}}; len(pending) > 0; {
			last := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			module, t := machine.StripModule(l.store, last.module, last.term)
			c, isCompound := t.(*term.Compound)
			switch {
			case isCompound && (c.Is(term.Comma, 2) || c.Is(term.ConsName, 2)):
				pending = append(pending, spec{module: module, term: c.Args[1]}, spec{module: module, term: c.Args[0]})
			case isCompound && c.Is(asName, 2):
				pending = append(pending, spec{module: module, term: c.Args[0]})
			case t != term.Nil && l.store.Ground(t) && !yield(module, t):
				return
			}
		}
	}
}

func (l *loader) declarePredicates(context term.Atom, specs term.Term) {
	for module, spec := range l.eachSpec(context, specs) {
		key := modules.ReadIndicator(l.store, module, spec)
		if l.Imported(key).Strength == machine.Strong {
			key = machine.Origin(l.Unit, key)
		}
		l.define(key)
		l.declared[key] = true
	}
}

func (l *loader) declareMeta(context term.Atom, heads term.Term) {
	for module, head := range l.eachSpec(context, heads) {
		l.noteDeclaredMeta(modules.ReadMeta(l.store, module, head))
	}
}

func (l *loader) noteDeclaredMeta(key machine.Key, specifiers []term.Term) {
	l.declaredMeta[key] = true
	for i, specifier := range specifiers {
		if kind := library.MetaArgOf(specifier); kind != machine.Data {
			l.noteMeta(key, i, kind)
		}
	}
}

func (l *loader) declareParam(clause *Clause, args []term.Term) {
	name, ok := term.Text(args[0])
	if !ok || len(args) == 3 && term.IsVar(args[2]) {
		l.reject(clause, `declare a parameter as :- param(name, "What it is", Default).`)
		return
	}
	param := Param{Name: strings.ToLower(name), File: clause.File.Source.Name, Offset: clause.Written.Span.Start}
	param.Doc, _ = term.Text(args[1])
	if len(args) == 3 {
		param.Default = args[2]
	}
	l.Params = append(l.Params, param)
}

func (l *loader) oneOrList(t term.Term) []term.Term {
	if items, ok := l.store.AsList(t); ok {
		return items
	}
	return []term.Term{term.Deref(t)}
}
