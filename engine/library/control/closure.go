package control

import (
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

const (
	// maxCompiledBytes bounds a compiledCache.
	maxCompiledBytes = 4 << 20
	preparedBytes    = 208
	// fewItems is how many a list needs to repay preparing its closure.
	fewItems = 3
)

// compiledCache has the anonymous predicates that a machine has compiled lately.
type compiledCache[K string | *machine.Clause] struct {
	predicates map[K]*machine.Predicate
	bytes      int
}

func (c *compiledCache[K]) Count(census *term.Census) { census.AddBytes(c.bytes) }

func (c *compiledCache[K]) compile(m *machine.Machine, key K, module term.Atom, clause term.Term) *machine.Predicate {
	p, bytes := m.Anonymous(module, clause)
	if c.predicates == nil || c.bytes > maxCompiledBytes {
		*c = compiledCache[K]{predicates: map[K]*machine.Predicate{}}
	}
	c.predicates[key] = p
	c.bytes += bytes
	return p
}

// shapes has the predicates compiled for the shapes of closures, by their tokens.
type shapes struct {
	compiledCache[string]
	// current is the shape being read.
	current shape
}

var shapesOfMachine = &machine.Local[*shapes]{New: func(*machine.Machine) *shapes { return &shapes{} }}

func startShape(m *machine.Machine) (*shapes, *shape) {
	known := shapesOfMachine.Of(m)
	known.current.reset(m)
	return known, &known.current
}

// compiled returns the predicate for the current shape.
func (s *shapes) compiled(m *machine.Machine) *machine.Predicate {
	if p := s.predicates[string(s.current.tokens)]; p != nil {
		return p
	}
	module, clause := s.current.toClause()
	return s.compile(m, string(s.current.tokens), module, clause)
}

// compiledOr returns the builtin for a lambda of this name and arity. It leaves to interpret those that cannot be compiled.
func compiledOr(name term.Atom, arity int, interpret machine.Builtin) machine.Builtin {
	return func(m *machine.Machine, args []term.Term) bool {
		known, current := startShape(m)
		if !current.closure(machine.User, name, args[:arity], len(args)-arity) {
			return interpret(m, args)
		}
		return m.Enter(known.compiled(m), current.shared, args[arity:])
	}
}

// prepared is a closure that has been read once for all the items of a list.
type prepared struct {
	term.Handle
	original  term.Term
	predicate *machine.Predicate
	// shared are the predicate's first arguments.
	shared []term.Term

	// The rest tells whether the calls so far have changed what was read. For a plain closure, only its predicate can have.
	isLambda     bool
	changes      int64
	free, locals []*term.Var

	// Most closures are small, and need no other allocation.
	fewShared [2]term.Term
	fewVars   [4]*term.Var
}

func (p *prepared) Count(census *term.Census) {
	census.AddBytes(preparedBytes + bagItemBytes*(len(p.shared)+len(p.free)+len(p.locals)))
	census.Add(p.original)
}

// isCurrent reports whether reading the closure now would give the same.
func (p *prepared) isCurrent(m *machine.Machine) bool {
	if !p.isLambda {
		return p.changes == m.Changes()
	}
	m.Spend((len(p.locals) + len(p.free)) / 4)
	for _, v := range p.locals {
		if now, _ := term.Deref(v).(*term.Var); now != v {
			return false
		}
	}
	// A free variable's value may hold one of the others, which is then free too.
	for _, v := range p.free {
		switch value := term.Deref(v).(type) {
		case *term.Compound:
			return false
		case *term.Var:
			if value != v {
				return false
			}
		}
	}
	return p.changes == m.Overwrites
}

func defineClosures(l *machine.Library) {
	l.Define("$prepare", 4, func(m *machine.Machine, args []term.Term) bool {
		extra, _ := args[1].(term.Integer)
		return m.Unify(args[3], prepare(m, args[0], int(extra), args[2]))
	})
	for extra := 1; extra <= maxLambdaArguments; extra++ {
		l.Define("$apply", 1+extra, applyPrepared)
	}
}

// prepare is '$prepare'(+Closure, +Extra, ?List, -Prepared), for a closure that '$apply' will call on each item of List.
func prepare(m *machine.Machine, closure term.Term, extra int, list term.Term) term.Term {
	if lengthUpTo(list, fewItems) < fewItems || extra < 1 || extra > maxLambdaArguments {
		return closure
	}
	module, bare := machine.StripModule(m.Store, machine.User, closure)
	if !term.IsCallable(bare) {
		return closure
	}
	key, args := machine.Callable(m.Store, bare)
	callee := m.Callee(machine.Key{Name: key.Name, Arity: len(args) + extra, Module: module})
	if callee == nil {
		return closure
	}
	m.Allocated(preparedBytes)
	p := &prepared{Handle: term.Handle{Kind: "closure"}, original: closure, predicate: callee, shared: args, changes: m.Changes()}
	if callee.InLibrary() && lambdaBody(callee.Key) >= 0 {
		if known, current := startShape(m); current.closure(module, key.Name, args, extra) {
			p.setLambda(m, known.compiled(m), current)
		}
	}
	return p
}

func (p *prepared) setLambda(m *machine.Machine, compiled *machine.Predicate, s *shape) {
	m.Allocated(bagItemBytes * (len(s.shared) + len(s.free) + len(s.locals)))
	vars := append(append(p.fewVars[:0], s.free...), s.locals...)
	p.predicate = compiled
	p.shared = append(p.fewShared[:0], s.shared...)
	p.isLambda = true
	p.changes = m.Overwrites
	p.free = vars[:len(s.free)]
	p.locals = vars[len(s.free):]
}

func lengthUpTo(list term.Term, most int) (length int) {
	for cell, ok := term.Match(list, term.ConsName, 2); ok && length < most; cell, ok = term.Match(cell[1], term.ConsName, 2) {
		length++
	}
	return length
}

// applyPrepared is '$apply'(+Prepared, ?Argument...), which is call/N.
func applyPrepared(m *machine.Machine, args []term.Term) bool {
	p, ok := args[0].(*prepared)
	switch {
	case !ok:
		return m.Call(args[0], args[1:]...)
	case p.predicate.Arity == len(p.shared)+len(args)-1 && p.isCurrent(m):
		return m.Enter(p.predicate, p.shared, args[1:])
	}
	return m.Call(p.original, args[1:]...)
}
