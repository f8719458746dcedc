package tabling

import (
	"slices"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// declaration is what table/1 says of a predicate. It never changes, so branches share it.
type declaration struct {
	key   machine.Key
	moded []modedArgument
}

// withoutModed appends to key the arguments that have no mode.
func (d *declaration) withoutModed(key, args []term.Term) []term.Term {
	from := 0
	for _, moded := range d.moded {
		key = append(key, args[from:moded.position]...)
		from = moded.position + 1
	}
	return append(key, args[from:]...)
}

// predicate is the tables of one tabled predicate in one machine.
type predicate struct {
	*declaration
	// tables has one for each of the calls.
	calls  rows
	tables []*table
	// outer has the tables that a branch started with, which it only reads.
	outer *predicate
}

func newPredicate(d *declaration, outer *predicate) *predicate {
	return &predicate{declaration: d, calls: rows{width: d.key.Arity - len(d.moded)}, outer: outer}
}

func (p *predicate) find(v *variants, hash uint32, key []term.Term) *table {
	for ; p != nil; p = p.outer {
		if number := p.calls.find(v, hash, key); number >= 0 && !p.tables[number].isDropped {
			return p.tables[number]
		}
	}
	return nil
}

func (p *predicate) put(v *variants, hash uint32, key []term.Term, t *table) {
	number := p.calls.find(v, hash, key)
	if number < 0 {
		number = p.calls.add(v, hash, key)
		p.tables = append(p.tables, nil)
	}
	p.tables[number] = t
	t.call = slices.Clone(p.calls.row(number))
}

// each visits the tables that a call could find, with their places.
func (p *predicate) each(visit func(t *table, calls *rows, number int)) {
	for ; p != nil; p = p.outer {
		for number, t := range p.tables {
			if !t.isDropped {
				visit(t, &p.calls, number)
			}
		}
	}
}

// numberOf returns a predicate's place in ts.predicates, or -1.
func (ts *tables) numberOf(key machine.Key) int {
	ts.Spend(len(ts.predicates) / 4)
	return slices.IndexFunc(ts.predicates, func(p *predicate) bool { return p.key == key })
}

func (ts *tables) keyOf(goal term.Term) (machine.Key, []term.Term) {
	return machine.QualifiedHead(ts.Store, machine.User, goal)
}

// predicateOf returns nil unless the goal's predicate is tabled.
func (ts *tables) predicateOf(goal term.Term) *predicate {
	key, _ := ts.keyOf(goal)
	if called := ts.Predicate(key); called != nil && called.IsWrapped() {
		return ts.predicates[ts.numberOf(called.Key)]
	}
	return nil
}

// declare is '$table'(+Head, +Modes).
func (ts *tables) declare(args []term.Term) bool {
	key, _ := ts.keyOf(args[0])
	p := newPredicate(&declaration{key: key, moded: readModes(ts.Machine, args[1])}, nil)
	ts.Declare(key)
	ts.Charge(tableBytes)
	number := ts.numberOf(key)
	if number < 0 {
		number = len(ts.predicates)
		ts.predicates = append(ts.predicates, nil)
	} else {
		ts.mustBeIdle(number)
	}
	ts.predicates[number] = p
	ts.Wrap(key, func(m *machine.Machine, args []term.Term) bool {
		ts := tablesOf(m)
		return ts.call(ts.predicates[number], args)
	})
	return true
}

// undeclare is '$untable'(+Head).
func (ts *tables) undeclare(args []term.Term) bool {
	if p := ts.predicateOf(args[0]); p != nil {
		number := ts.numberOf(p.key)
		ts.mustBeIdle(number)
		ts.predicates[number] = newPredicate(p.declaration, nil)
		ts.Wrap(p.key, nil)
	}
	return true
}

func (ts *tables) mustBeIdle(number int) {
	ts.predicates[number].each(func(t *table, _ *rows, _ int) {
		ts.Spend(1)
		if t.filling != nil {
			panic(ts.incompleteError("change", t, "its clauses are still being run"))
		}
	})
}

// list is '$tables'(?Goal, -Pairs): Call-Table for the tables of Goal's predicate, or of all in its module if it is unbound.
func (ts *tables) list(args []term.Term) bool {
	module, goal := machine.StripModule(ts.Store, machine.User, args[0])
	ts.Spend(len(ts.predicates))
	predicates := slices.DeleteFunc(slices.Clone(ts.predicates), func(p *predicate) bool { return p.key.Module != module })
	if !term.IsVar(goal) {
		predicates = []*predicate{ts.predicateOf(args[0])}
	}
	var pairs []term.Term
	for _, p := range predicates {
		p.each(func(t *table, _ *rows, _ int) { pairs = append(pairs, ts.New(term.Minus, ts.goalTerm(t), t)) })
	}
	return ts.Unify(args[1], ts.List(pairs...))
}

func (ts *tables) goalTerm(t *table) term.Term {
	key := t.declaration.key
	if key.Arity == 0 {
		return ts.NameOf(key.Name)
	}
	return ts.New(key.Name, ts.goal(t)...)
}

func (ts *tables) abolishAll([]term.Term) bool {
	for number := range ts.predicates {
		ts.abolish(number, func(*table) bool { return true })
	}
	return true
}

// abolishSubgoals drops the tables whose calls unify with a goal.
func (ts *tables) abolishSubgoals(args []term.Term) bool {
	if p := ts.predicateOf(args[0]); p != nil {
		_, given := ts.keyOf(args[0])
		pattern := ts.New(answerName, given...)
		ts.abolish(ts.numberOf(p.key), func(t *table) bool { return ts.Unifiable(pattern, ts.New(answerName, ts.goal(t)...)) })
	}
	return true
}

// abolish drops some of a predicate's tables. One that is incomplete goes once it is complete. Calls under way keep their answers.
func (ts *tables) abolish(number int, isChosen func(*table) bool) {
	kept := newPredicate(ts.predicates[number].declaration, nil)
	ts.predicates[number].each(func(t *table, calls *rows, row int) {
		ts.Spend(2)
		chosen := isChosen(t)
		if chosen && t.filling == nil {
			return
		}
		if chosen && t.filling.home == ts {
			t.filling.isAbolished = true
		}
		ts.Allocated(rowBytes + cellBytes*calls.width)
		kept.calls.addStored(calls, row)
		kept.tables = append(kept.tables, t)
	})
	ts.predicates[number] = kept
}
