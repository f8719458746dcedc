package database

import (
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

func defineClauses(l *machine.Library) {
	for _, name := range []string{"assert", "assertz", "asserta"} {
		atFront := name == "asserta"
		l.Define(name, 1, func(m *machine.Machine, args []term.Term) bool {
			assert(m, args[0], atFront)
			return true
		})
		l.Define(name, 2, func(m *machine.Machine, args []term.Term) bool {
			if !term.IsVar(args[1]) {
				panic(m.Error("uninstantiation_error", args[1]))
			}
			return m.Unify(args[1], references.Of(m).to(m, assert(m, args[0], atFront)))
		})
	}
	l.Define("retract", 1, retract)
	l.Define("retractall", 1, retractAll)
	l.Define("clause", 2, func(m *machine.Machine, args []term.Term) bool {
		return eachClause(m, args, args[0], args[1], func(*machine.Clause) bool { return true })
	})
	l.Define("clause", 3, clauseWithReference)
	l.Define("erase", 1, func(m *machine.Machine, args []term.Term) bool {
		ref := reference(m, args[0])
		if !m.Has(ref.clause) {
			panic(m.ExistenceError("db_reference", ref))
		}
		erase(m, ref.clause)
		return true
	})
}

// split returns the head and body of a clause, without modules.
func split(clause term.Term) (head, body term.Term) {
	head, body = machine.SplitClause(machine.WithoutModule(clause))
	return machine.WithoutModule(head), body
}

func assert(m *machine.Machine, clause term.Term, atFront bool) *machine.Clause {
	head, body := split(clause)
	if term.IsVar(body) && m.Walk(head, func(sub term.Term) bool { return sub != body }) {
		panic(m.InstantiationError())
	}
	m.Spend(8 * term.WorkPerGas)
	if body == term.True && head == clause {
		return m.Assert(head, atFront)
	}
	return m.Assert(m.New(term.Neck, head, body), atFront)
}

func erase(m *machine.Machine, clause *machine.Clause) {
	m.Spend(4 * term.WorkPerGas)
	m.Erase(clause)
	delete(references.Of(m).byClause, clause)
}

// own returns the program's own predicate of this key, or nil.
func own(m *machine.Machine, key machine.Key) *machine.Predicate {
	if p := m.Predicate(key); p != nil && !p.InLibrary() {
		return p
	}
	return nil
}

// eachClause succeeds once for each clause that matches and that accept agrees to.
func eachClause(m *machine.Machine, args []term.Term, head, body term.Term, accept func(*machine.Clause) bool) bool {
	key, headArgs := machine.Callable(m.Store, machine.WithoutModule(head))
	p := own(m, key)
	if p == nil {
		if m.Library().Has(key) {
			panic(m.PermissionError("access", "private_procedure", m.Indicator(key.Name, key.Arity)))
		}
		return false
	}
	clauses := m.Clauses(p, headArgs)
	if !clauses.More() {
		return false
	}
	return m.Solutions(args, func() (ok, more bool) {
		clause := clauses.Next()
		return m.MatchClause(clause, headArgs, body) && accept(clause), clauses.More()
	})
}

func retract(m *machine.Machine, args []term.Term) bool {
	head, body := split(args[0])
	if key, _ := machine.Callable(m.Store, head); own(m, key) == nil {
		if m.Library().Reserved(key) {
			panic(m.PermissionError("modify", "static_procedure", m.Indicator(key.Name, key.Arity)))
		}
		return false
	}
	return eachClause(m, args, head, body, func(clause *machine.Clause) bool {
		erase(m, clause)
		return true
	})
}

func retractAll(m *machine.Machine, args []term.Term) bool {
	key, headArgs := machine.Callable(m.Store, machine.WithoutModule(args[0]))
	for clauses := m.Clauses(m.Declare(key), headArgs); clauses.More(); {
		clause := clauses.Next()
		if m.Tentatively(func() bool { return m.MatchClause(clause, headArgs, m.NewVar()) }) {
			erase(m, clause)
		}
	}
	return true
}

// clauseReference is a clause as a term.
type clauseReference struct {
	term.Handle
	clause *machine.Clause
}

// referenceTable gives a clause the same reference each time.
type referenceTable struct {
	byClause map[*machine.Clause]*clauseReference
	outer    *referenceTable
}

const referenceBytes = 64

var references = &machine.Local[*referenceTable]{New: func(*machine.Machine) *referenceTable {
	return &referenceTable{byClause: map[*machine.Clause]*clauseReference{}}
}, Inherit: func(parent *referenceTable) *referenceTable {
	return &referenceTable{byClause: map[*machine.Clause]*clauseReference{}, outer: parent}
}}

func (t *referenceTable) Count(census *term.Census) {
	census.AddBytes(len(t.byClause) * referenceBytes)
}

func (t *referenceTable) to(m *machine.Machine, clause *machine.Clause) *clauseReference {
	var ref *clauseReference
	for known := t; known != nil && ref == nil; known = known.outer {
		ref = known.byClause[clause]
	}
	if ref == nil {
		m.Charge(referenceBytes)
		ref = &clauseReference{Handle: m.NewHandle("clause"), clause: clause}
		if m.Has(clause) {
			t.byClause[clause] = ref
		}
	}
	return ref
}

func reference(m *machine.Machine, t term.Term) *clauseReference {
	ref, ok := t.(*clauseReference)
	if !ok {
		panic(m.TypeError("db_reference", t))
	}
	return ref
}

func clauseWithReference(m *machine.Machine, args []term.Term) bool {
	if term.IsVar(args[2]) {
		return eachClause(m, args, args[0], args[1], func(clause *machine.Clause) bool {
			return m.Unify(args[2], references.Of(m).to(m, clause))
		})
	}
	clause := reference(m, args[2]).clause
	head, headArgs := mostGeneral(m, clause.Key())
	return m.Has(clause) && m.MatchClause(clause, headArgs, args[1]) && m.Unify(machine.WithoutModule(args[0]), head)
}

// mostGeneral returns a head of the predicate, and its unbound arguments.
func mostGeneral(m *machine.Machine, key machine.Key) (head term.Term, args []term.Term) {
	if key.Arity == 0 {
		return m.NameOf(key.Name), nil
	}
	m.Spend(key.Arity)
	c := m.Alloc(key.Name, key.Arity)
	for i := range c.Args {
		c.Args[i] = m.NewVar()
	}
	return c, c.Args
}
