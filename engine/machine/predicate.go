package machine

import (
	"fmt"
	"strings"

	"github.com/durableclause/durableclause/engine/term"
)

// fewClauses is how many are quicker to scan than to look up.
const fewClauses = 16

// Key names a predicate.
type Key struct {
	Name  term.Atom
	Arity int
	// Module is User for the library's predicates too.
	Module term.Atom
}

func (k Key) String() string {
	if k.Module != User {
		return fmt.Sprintf("%s:%s/%d", k.Module, k.Name, k.Arity)
	}
	return fmt.Sprintf("%s/%d", k.Name, k.Arity)
}

// IsPrivate reports whether a predicate of the library is its own business: its name starts with $ or ends with _.
func (k Key) IsPrivate() bool {
	name := k.Name.String()
	return len(name) > 1 && strings.HasPrefix(name, "$") || strings.HasSuffix(name, "_")
}

// Predicate is a builtin or a list of clauses.
type Predicate struct {
	Key
	builtin  Builtin
	shortcut Shortcut
	typeTest func(term.Term) bool
	// interruptible says that a deadline may stop the builtin: see Library.DefineInterruptible.
	interruptible bool
	// stateless says that the builtin holds on to no term once it has returned for the last time.
	stateless bool
	library   bool
	defined   bool
	meta      []MetaArg
	// target is set in a predicate that only passes a call on: see qualifying.
	target *Predicate

	// sharesKeys is false only if no first argument can match two of the clauses.
	sharesKeys bool
	// slots is about what a frame needs for any of its clauses.
	slots   int
	all     bucket
	indexes []*index

	// layer is that of the branch that made it. If overlay is set, it has the clauses in place of the buckets.
	layer   *layer
	overlay *overlay
}

// InLibrary reports whether the predicate is the library's rather than the program's.
func (p *Predicate) InLibrary() bool { return p.library }

// ClauseCount returns how many clauses the predicate has.
func (p *Predicate) ClauseCount() int {
	if o := p.overlay; o != nil {
		return o.ahead.all.live + o.inherited.ClauseCount() - o.hidden + o.behind.all.live
	}
	return p.all.live
}

func (p *Predicate) open(c *cursor, m *Machine, args []term.Term) {
	if len(args) > 0 {
		c.key = keyOf(m.Store, args[0])
	}
	if p.overlay != nil {
		p.openOverlay(c, m, args)
		return
	}
	found := candidates{keyed: &p.all, unbound: &noClauses}
	switch {
	case p.all.live <= fewClauses:
	case !p.library:
		found = p.search(m, args)
	case c.key != anyKey:
		// Runs share the library, so a call cannot add an index to it.
		found = p.indexes[0].find(c.key)
	}
	c.clauseList = found.keyed.clauseList
	c.generation = m.generation
	if found.unbound.live > 0 {
		c.interleaved = new(found.unbound.clauseList)
	}
	c.skipToMatch(m.Store)
}

func (p *Predicate) add(s *term.Store, clause *Clause, atFront bool) {
	p.defined = true
	p.slots = max(p.slots, min(clause.code.slots, usualSlots))
	p.sharesKeys = p.sharesKeys || p.all.front != nil || len(p.all.back) > fewClauses || len(skipNonMatching(p.all.back, clause.first)) > 0
	p.all.add(clause, atFront)
	for _, x := range p.indexes {
		x.add(s, clause, atFront)
	}
}

func (p *Predicate) noteErased(s *term.Store, clause *Clause) {
	p.all.noteErased()
	for _, x := range p.indexes {
		x.noteErased(s, clause)
	}
}
