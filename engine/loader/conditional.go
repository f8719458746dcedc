package loader

import (
	"fmt"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// condition is an :- if whose :- endif has not come yet.
type condition struct {
	directive *Clause
	// isTaken says that the current branch is loaded, and isSettled that no later one can be.
	isTaken, isSettled bool
	hasElse            bool
}

func (r *reading) isSkipping() bool {
	return r.tests != nil || len(r.conditions) > 0 && !r.conditions[len(r.conditions)-1].isTaken
}

// applyConditional handles the directives that decide which parts of a file are loaded, and reports whether the clause is one.
func (l *loader) applyConditional(clause *Clause) bool {
	written, isDirective := directiveGoal(clause.Written.Term)
	if !isDirective || !l.has(version.Expansion) {
		return false
	}
	goal := NewGoal(written, 0, nil)
	key, _ := goal.Key()
	switch key.String() {
	case "if/1":
		opened := &condition{directive: clause, isSettled: l.in.isSkipping()}
		l.in.conditions = append(l.in.conditions, opened)
		l.startBranch(opened, clause, goal.Args()[0])
	case "elif/1", "else/0", "endif/0":
		l.endBranch(clause, key, goal.Args())
	case "end_tests/1":
		if l.in.tests == nil && !l.in.isSkipping() {
			l.reject(clause, "this :- end_tests has no :- begin_tests")
		}
		l.in.tests = nil
	default:
		return false
	}
	return true
}

func (l *loader) startBranch(open *condition, clause *Clause, test term.Term) {
	open.isTaken = !open.isSettled && (test == term.True || l.holds(clause, test))
	open.isSettled = open.isSettled || open.isTaken
}

func (l *loader) endBranch(clause *Clause, key machine.Key, args []term.Term) {
	name, last := key.Name.String(), len(l.in.conditions)-1
	if last < 0 {
		l.reject(clause, fmt.Sprintf("this :- %s has no :- if", name))
		return
	}
	switch open := l.in.conditions[last]; {
	case name == "endif":
		l.in.conditions = l.in.conditions[:last]
	case open.hasElse:
		l.reject(clause, fmt.Sprintf("this :- %s comes after an :- else", name))
	case name == "else":
		open.hasElse = true
		l.startBranch(open, clause, term.True)
	default:
		l.startBranch(open, clause, args[0])
	}
}

// checkAllClosed is called at the end of a file.
func (l *loader) checkAllClosed() {
	for _, open := range l.in.conditions {
		l.reject(open.directive, "this :- if has no :- endif")
	}
	if l.in.tests != nil {
		l.reject(l.in.tests, "this :- begin_tests has no :- end_tests")
		l.in.tests = nil
	}
}

// holds runs the test of an :- if or :- elif.
func (l *loader) holds(clause *Clause, test term.Term) (holds bool) {
	clause.Body = test
	changes := l.evaluate(clause, "in this condition", func(e *Evaluator) term.Term { return e.install(clause) }, func(*Evaluator) {
		holds = true
	})
	if changes {
		l.add(&Clause{Written: clause.Written, File: clause.File, Module: clause.Module, Body: l.store.New(ignoreName, test), isRepeat: true})
	}
	return holds
}

var ignoreName = term.Intern("ignore")
