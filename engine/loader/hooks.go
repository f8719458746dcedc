package loader

import (
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/library/modules"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

var (
	beginOfFileName  = term.Intern("begin_of_file")
	expandSourceName = term.Intern("$expand_source")
	recordName       = term.Intern("record")
)

// noteHooks notices a clause that defines a hook, or may assert one.
func (l *loader) noteHooks(clause *Clause) {
	span := clause.Written.Span
	if l.mayHaveHooks || !strings.Contains(clause.File.Source.Text[span.Start:span.End], "_expansion") || !l.has(version.Expansion) {
		return
	}
	l.mayHaveHooks = !l.store.Walk(clause.Written.Term, func(sub term.Term) bool {
		c, ok := sub.(*term.Compound)
		return !ok || c.Name != modules.TermExpansion && c.Name != modules.GoalExpansion
	})
}

func (l *loader) needsExpansion(clause *Clause) bool {
	goal, _ := directiveGoal(clause.Written.Term)
	if _, isRecord := term.Match(goal, recordName, 1); isRecord && l.has(version.Expansion) && slices.Contains(l.Modules, "record") {
		return true
	}
	if !l.mayHaveHooks {
		return false
	}
	e := l.catchUp(clause)
	return e != nil && (modules.Hooks(e.m, clause.Module, modules.TermExpansion) != nil || modules.Hooks(e.m, clause.Module, modules.GoalExpansion) != nil)
}

// expandTerm returns the clauses that the hooks make of one, or false if it stays as it is.
func (l *loader) expandTerm(clause *Clause) (expanded []*Clause, isExpanded bool) {
	if !l.needsExpansion(clause) {
		return nil, false
	}
	var (
		in     *importer
		result term.Term
	)
	goal := l.expansionGoal(clause)
	build := func(e *Evaluator) term.Term {
		in = newImporter(e.m.Store)
		in.originals = map[*term.Compound]*term.Compound{}
		result = in.copy(goal.Args[3], 0)
		return in.copy(goal, 0)
	}
	hasChanged := l.evaluate(clause, "in expanding this", build, func(e *Evaluator) {
		terms, isList := e.m.AsList(result)
		if !isList {
			terms = []term.Term{result}
		}
		out := l.newExporter(clause, in)
		for _, t := range terms {
			expanded = append(expanded, out.clause(t))
		}
	})
	if hasChanged {
		repeat := l.madeDirective(clause, goal)
		repeat.isRepeat = true
		l.add(repeat)
	}
	return expanded, true
}

// expansionGoal returns '$expand_source'(Module, Term, VariableNames, _).
func (l *loader) expansionGoal(clause *Clause) *term.Compound {
	bindings := make([]term.Term, len(clause.Written.Vars))
	for i, named := range clause.Written.Vars {
		bindings[i] = l.store.New(term.Equals, term.SourceAtom(named.Name), named.Var)
	}
	return l.store.New(expandSourceName, sourceModule(clause.Module), clause.Written.Term, l.store.List(bindings...), l.store.NewVar())
}

// expandMark offers begin_of_file or end_of_file to the hooks.
func (l *loader) expandMark(file *File, mark term.Atom, offset int) {
	written := syntax.Clause{Term: mark, Span: syntax.Span{Start: offset, End: offset}}
	expanded, _ := l.expandTerm(&Clause{Written: written, File: file, Module: l.in.module})
	for _, clause := range expanded {
		if clause.Written.Term != mark {
			l.takeClause(clause)
		}
	}
	l.in.hasClauses = false
}
