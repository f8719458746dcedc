package tabling

import (
	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

var (
	indexMode = term.Intern("index")
	firstMode = term.Intern("first")
	lastMode  = term.Intern("last")
	minMode   = term.Intern("min")
	maxMode   = term.Intern("max")
	sumMode   = term.Intern("sum")

	joinName      = term.Intern("join")
	tableJoinName = term.Intern("$table_join")
)

// modedArgument is one of which a table keeps a single value for each answer.
type modedArgument struct {
	position int
	// mode is one of the atoms above, lattice(Closure) or po(Closure).
	mode term.Term
}

func readModes(m *machine.Machine, modes term.Term) (moded []modedArgument) {
	for position, mode := range m.Items(modes) {
		if mode != indexMode {
			moded = append(moded, modedArgument{position: position, mode: m.Copy(mode)})
		}
	}
	return moded
}

// join combines a row with the answer that has its key, whose variables ts.variants has.
func (ts *tables) join(t *table, number int, row []term.Term) bool {
	first := len(row) - len(t.declaration.moded)
	ts.key = append(ts.key[:0], row...)
	joined := ts.key
	var calls []term.Term
	keepsOld := true
	for i, moded := range t.declaration.moded {
		old := ts.variants.thaw(t.answers.row(number)[first+i])
		value := ts.combine(moded.mode, old, row[first+i])
		if value == nil {
			value = ts.NewVar()
			calls = append(calls, ts.New(joinName, ts.Copy(moded.mode), old, row[first+i], value))
		}
		joined[first+i] = value
		keepsOld = keepsOld && value == old
	}
	switch {
	case calls != nil:
		return ts.Call(tableJoinName, ts.List(calls...), ts.New(answerName, joined...))
	case !keepsOld:
		ts.update(t, joined)
	}
	return false
}

// combine returns the value to keep, or nil if the mode has a predicate for that.
func (ts *tables) combine(mode, old, found term.Term) term.Term {
	name, _ := mode.(term.Atom)
	switch name {
	case firstMode:
		return old
	case lastMode:
		return found
	case sumMode:
		return arith.Add(ts.Store, arith.Eval(ts.Store, old), arith.Eval(ts.Store, found))
	case minMode, maxMode:
		if order := ts.Compare(found, old); order != 0 && (order < 0) == (name == minMode) {
			return found
		}
		return old
	}
	return nil
}

// replace is '$table_replace'(+Answer), for the active table.
func (ts *tables) replace(args []term.Term) bool {
	ts.update(ts.activeRow(args[0]))
	return false
}

// update gives the answer with a row's key the row's values.
func (ts *tables) update(t *table, row []term.Term) {
	first := len(row) - len(t.declaration.moded)
	hash := ts.variants.start(row[:first])
	number := t.answers.find(&ts.variants, hash, row[:first])
	ts.variants.extend(row[first:])
	ts.mustBeUnconstrained(t)
	if number < 0 {
		// The join has bound a variable of the key.
		ts.announce(t, t.answers.add(&ts.variants, hash, row))
		return
	}
	values := t.answers.row(number)[first:]
	if ts.variants.match(values, row[first:]) {
		return
	}
	for i, value := range row[first:] {
		values[i] = ts.variants.freeze(value)
	}
	ts.announce(t, number)
}
