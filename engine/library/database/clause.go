package database

import (
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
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
		return readClauses(m, args, func(*machine.Clause) bool { return true })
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

// split returns the predicate that a clause names, the arguments of its head, and its body.
func split(m *machine.Machine, clause term.Term) (key machine.Key, args []term.Term, body term.Term) {
	module, clause := machine.StripModule(m.Store, machine.User, clause)
	head, body := machine.SplitClause(clause)
	key, args = machine.QualifiedHead(m.Store, module, head)
	return key, args, body
}

func assert(m *machine.Machine, clause term.Term, atFront bool) *machine.Clause {
	head, body := machine.SplitClause(machine.WithoutModule(clause))
	if term.IsVar(body) && m.Walk(head, func(sub term.Term) bool { return sub != body }) {
		panic(m.InstantiationError())
	}
	m.Spend(8 * term.WorkPerGas)
	return m.Assert(clause, atFront)
}

func erase(m *machine.Machine, clause *machine.Clause) {
	m.Spend(4 * term.WorkPerGas)
	m.Erase(clause)
	delete(references.Of(m).byClause, clause)
}

// own returns the program's predicate that a call to key would run, or nil.
func own(m *machine.Machine, key machine.Key) *machine.Predicate {
	if p := m.Predicate(key); p != nil && !p.InLibrary() {
		return p
	}
	return nil
}

// readClauses is clause/2,3. Like a call, it sees user's predicates from a module.
func readClauses(m *machine.Machine, args []term.Term, accept func(*machine.Clause) bool) bool {
	key, headArgs := machine.QualifiedHead(m.Store, machine.User, args[0])
	p := own(m, key)
	if p == nil && m.Library().Has(key.In(machine.User)) {
		panic(m.PermissionError("access", "private_procedure", m.Indicator(key.Name, key.Arity)))
	}
	return p != nil && eachClause(m, args, p, headArgs, args[1], accept)
}

// eachClause succeeds once for each clause that matches and that accept agrees to.
func eachClause(m *machine.Machine, args []term.Term, p *machine.Predicate, headArgs []term.Term, body term.Term, accept func(*machine.Clause) bool) bool {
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
	key, headArgs, body := split(m, args[0])
	key = m.Owner(key)
	p := own(m, key)
	if p == nil || p.Key != key {
		if m.Library().Reserved(key.In(machine.User)) {
			panic(m.PermissionError("modify", "static_procedure", m.Indicator(key.Name, key.Arity)))
		}
		return false
	}
	return eachClause(m, args, p, headArgs, body, func(clause *machine.Clause) bool {
		erase(m, clause)
		return true
	})
}

func retractAll(m *machine.Machine, args []term.Term) bool {
	key, headArgs := machine.QualifiedHead(m.Store, machine.User, args[0])
	for clauses := m.Clauses(m.Declare(m.Owner(key)), headArgs); clauses.More(); {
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
		return readClauses(m, args, func(clause *machine.Clause) bool {
			return m.Unify(args[2], references.Of(m).to(m, clause))
		})
	}
	clause := reference(m, args[2]).clause
	head, headArgs := mostGeneral(m, clause.Key())
	return m.Has(clause) && m.MatchClause(clause, headArgs, args[1]) && unifyHead(m, args[0], clause.Key().Module, head)
}

// unifyHead puts the module in front of the head unless wanted is asked for from that module.
func unifyHead(m *machine.Machine, wanted term.Term, module term.Atom, head term.Term) bool {
	context, wanted := machine.StripModule(m.Store, machine.User, wanted)
	_, asksForModule := term.Match(wanted, term.Colon, 2)
	if context != module && term.IsVar(wanted) || asksForModule && m.Version.Has(version.Modules) {
		head = m.New(term.Colon, machine.ModuleName(m.Store, module), head)
	}
	return m.Unify(wanted, head)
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
