package machine

import (
	"slices"

	"github.com/durableclause/durableclause/engine/term"
)

const (
	patternBytes     = 56
	instructionBytes = 128
	clauseBytes      = 256
)

// Code is a compiled clause. It never changes, so runs share it.
type Code struct {
	Key      Key
	head     []pattern
	body     *instruction
	bodyTerm []pattern
	first    indexKey
	// matchesAnything says that the head has only variables, all different.
	matchesAnything bool
	isSingleSided   bool
	// commits says that the body cuts after nothing but tests.
	commits bool
	// guard is the comparison that the body starts with, if it needs only the arguments.
	guard *instruction
	// The head's variables take the first headSlots slots.
	slots, headSlots int
	headWork         int
	bodyWork         int
	bytes            int
}

// Clause is a clause in one run's database.
type Clause struct {
	code *Code
	// first is the code's, where a scan reaches it sooner.
	first indexKey
	// order is lower in a clause that is tried earlier.
	order int64
	// erasedAt is the generation of the database that first lacks it, or zero.
	erasedAt uint64
	// owner is the predicate that it was added to, unless that is the library's.
	owner *Predicate
}

func (c *Clause) erased() bool { return c.erasedAt != 0 }

func (c *Clause) mayMatch(first indexKey) bool {
	return c.first == first || c.first == anyKey || first == anyKey
}

// Key returns the clause's predicate.
func (c *Clause) Key() Key { return c.code.Key }

// SplitClause returns the head and body of a rule or fact.
func SplitClause(clause term.Term) (head, body term.Term) {
	if args, ok := term.Match(clause, term.Neck, 2); ok {
		return term.Deref(args[0]), term.Deref(args[1])
	}
	return term.Deref(clause), term.True
}

func compileClause(s *term.Store, links linker, key Key, clause term.Term) *Code {
	head, body := SplitClause(clause)
	_, args := Callable(s, head)
	c := compiler{variables: variables{store: s}, linker: links}
	code := &Code{Key: key, body: factBody, bytes: clauseBytes + c.count(clause)}
	s.Charge(code.bytes)

	code.head = c.headPatterns(args)
	code.matchesAnything = !slices.ContainsFunc(code.head, func(p pattern) bool { return p.kind != unused })
	code.headSlots = c.slots
	code.headWork = c.size / 2
	if len(args) > 0 {
		code.first = keyOf(s, args[0])
	}
	if body != term.True {
		set := len(c.set)
		code.body = c.procedure(body, key, scope{module: key.Module})
		c.forget(set)
		before := c.size
		code.bodyTerm = c.patterns([]term.Term{body})
		code.bodyWork = c.size - before
		code.isSingleSided = c.isSingleSided
		code.findGuard()
	}
	code.slots = c.slots
	return code
}

// MatchClause unifies a fresh copy of the clause with a head's arguments and a body. Copy what is to outlive backtracking.
func (m *Machine) MatchClause(clause *Clause, args []term.Term, body term.Term) bool {
	code := clause.code
	m.Spend(term.WorkPerGas + code.headWork + code.bodyWork)
	if len(m.clauseVars) < code.slots {
		m.clauseVars = make([]term.Term, code.slots)
	}
	vars := m.clauseVars
	copy(vars, args[:len(code.head)])
	if !m.matchAll(code.head, args, vars) {
		return false
	}
	if code.bodyTerm == nil {
		return m.Unify(body, term.True)
	}
	return m.match(code.bodyTerm, body, vars)
}
