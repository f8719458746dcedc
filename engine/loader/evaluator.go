package loader

import (
	"errors"
	"fmt"
	"slices"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/modules"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// evaluatorLimits bound all that conditions, hooks and the directives before them do in one load.
var evaluatorLimits = term.Limits{Gas: limits.Gas, Memory: 512 << 20}

var (
	serveName = term.Intern("$serve")
	solveName = term.Intern("$solve")
	throwName = term.Intern("throw")

	// reportNames are DML's goals that leave nothing behind for a condition or a hook to see.
	reportNames = []string{"output", "yield", "log", "param"}
)

// evaluation is the loader's side of running Prolog while it reads. A skill that needs none never starts a machine.
type evaluation struct {
	evaluator *Evaluator
	// pending holds the clauses and directives, in the order of a run, that the evaluator has not seen yet.
	pending []*Clause
	// mayHaveHooks says that the source so far names term_expansion or goal_expansion.
	mayHaveHooks bool
	// expandedBytes is the size of all that hooks have made.
	expandedBytes int
}

// Evaluator runs conditions and hooks in a machine that has loaded the source up to them. It has no parameters and can have no effects.
type Evaluator struct {
	*loader
	m *machine.Machine
	// Clause is the one being worked on.
	Clause *Clause
	// isBroken says that the machine has hit a limit, and cannot go on.
	isBroken bool
	goals    int
}

// Evaluating gives a builtin the Evaluator of its machine, or nil in a run.
var Evaluating = &machine.Local[*Evaluator]{New: func(*machine.Machine) *Evaluator { return nil }}

// Count implements term.Holder.
func (*Evaluator) Count(*term.Census) {}

// Probe looks for a file, so that HasSource knows of it.
func (e *Evaluator) Probe(from, spec string) {
	e.m.Spend(100 * term.WorkPerGas)
	e.probe(from, spec)
}

// noteInitializations lets the evaluator see the goals that run when a file has loaded.
func (l *loader) noteInitializations(file *File) {
	for _, clause := range file.Clauses {
		if clause.Deferred {
			l.pending = append(l.pending, clause)
		}
	}
}

// catchUp returns the evaluator, having given it the source up to a clause, or nil if it is broken.
func (l *loader) catchUp(to *Clause) *Evaluator {
	if l.evaluator == nil {
		l.evaluator = &Evaluator{loader: l, m: machine.New(machine.NewProgram(l.library.Library), evaluatorLimits)}
		Evaluating.Set(l.evaluator.m, l.evaluator)
		l.evaluator.m.Start(serveName)
		l.evaluator.run()
	}
	e := l.evaluator
	for _, clause := range l.pending {
		if e.isBroken || clause.Body == nil || clause.Tool != nil || e.onlyReports(clause) {
			continue
		}
		// The compiler reports a malformed clause, and the run a directive that fails or throws.
		limit := e.try(clause, func() { e.replay(clause) })
		if e.isBroken {
			const message = "%v; the loader has to run this, since a condition or an expansion follows at %s"
			l.reject(clause, fmt.Sprintf(message, limit, to.File.Source.Position(to.Written.Span.Start)))
		}
	}
	l.pending = nil
	if e.isBroken {
		return nil
	}
	return e
}

func (e *Evaluator) onlyReports(clause *Clause) bool {
	return clause.Head == nil && !slices.ContainsFunc(library.Conjuncts(clause.Body), func(t term.Term) bool {
		key, _ := e.goalOf(clause, t).Key()
		return e.Defined[key] || !slices.Contains(reportNames, key.Name.String())
	})
}

func (e *Evaluator) replay(clause *Clause) {
	// What a hook did, it has done in this machine already.
	if clause.isRepeat {
		return
	}
	goal := e.install(clause)
	if clause.Head == nil {
		e.solve(func() term.Term { return goal }, func() {})
	}
}

// try returns what work threw, or the limit that it hit.
func (e *Evaluator) try(clause *Clause, work func()) error {
	e.Clause = clause
	*library.Env.Of(e.m) = library.Environment{
		Syntax:    syntax.Options{Ops: e.Syntax.Ops, DoubleQuotes: e.Syntax.DoubleQuotes},
		Modules:   e.Modules,
		ModuleOps: e.ModuleOps,
		Print:     func(string, bool) {},
	}
	err := term.Try(work)
	if _, isLimit := errors.AsType[*term.LimitError](err); isLimit {
		e.isBroken = true
	}
	return err
}

// install adds a copy of a clause to the machine, and returns its head. A directive gets a head of its own.
func (e *Evaluator) install(clause *Clause) term.Term {
	in := newImporter(e.m.Store)
	copied := *clause
	copied.Written = syntax.Clause{Span: clause.Written.Span, Layout: map[*term.Compound]syntax.Layout{}}
	copied.Body = in.copy(clause.Body, 0)
	var head term.Term
	if clause.Head == nil {
		e.goals++
		head = e.m.New(directiveName, term.Integer(e.goals))
	} else {
		head = in.copy(clause.Head, 0)
		e.m.Declare(clause.Key)
	}
	x := e.newExpander(&copied)
	copied.Site = x.site(clause.Written.Span)
	name := func(module term.Atom) term.Term { return e.m.Atom(modules.Name(module)) }
	e.m.Assert(copied.withModules(e.m.Store, x.expand(head), name), false)
	return head
}

// solve runs a goal once, calls solved while its bindings last, and throws what the goal throws.
func (e *Evaluator) solve(goal func() term.Term, solved func()) {
	var outcome term.Term
	e.m.Resume(func() bool {
		outcome = e.m.NewVar()
		return e.m.Call(solveName, goal(), outcome)
	})
	e.run()
	err := term.Try(func() {
		if args, threw := term.Match(outcome, throwName, 1); threw {
			panic(&term.Thrown{Ball: e.m.Copy(args[0])})
		}
		if term.Deref(outcome) == term.True {
			solved()
		}
	})
	e.m.Resume(func() bool { return true })
	e.run()
	if err != nil {
		panic(err)
	}
}

// run works up to the next '$pause'.
func (e *Evaluator) run() {
	for status := machine.Paused; status == machine.Paused; {
		var err error
		status, err = e.m.Run(term.Unlimited.Gas)
		if _, isLimit := errors.AsType[*term.LimitError](err); isLimit {
			panic(err)
		}
		if err != nil || status == machine.Solved || status == machine.Failed {
			panic(&term.LimitError{Resource: "loader", Message: "the loader's own goal was ended"})
		}
	}
}

// evaluate runs a goal for a clause, and reports what goes wrong. It says whether the goal has changed
// something that a run must see too.
func (l *loader) evaluate(clause *Clause, doing string, goal func(*Evaluator) term.Term, solved func(*Evaluator)) (hasChanged bool) {
	e := l.catchUp(clause)
	if e == nil {
		return false
	}
	var before int64
	err := e.try(clause, func() {
		e.solve(func() term.Term {
			built := goal(e)
			before = e.m.Changes()
			return built
		}, func() { solved(e) })
	})
	if thrown, ok := errors.AsType[*term.Thrown](err); ok {
		l.reject(clause, doing+": "+library.Describe(l.store, thrown.Ball))
	} else if err != nil {
		l.reject(clause, doing+": "+err.Error())
	}
	return err == nil && e.m.Changes() != before
}
