package tabling

import (
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

const (
	tableBytes  = 192
	updateBytes = 8
)

var (
	answerName = term.Intern("answer")
	fillName   = term.Intern("$table_fill")
)

// table is the answers of one call, up to the names of its variables.
// An answer has a column for each variable of the call, which are its key, and then one for each moded argument.
type table struct {
	term.Handle
	declaration *declaration
	// call is the stored arguments that have no mode.
	call    []term.Term
	answers rows
	// filling is nil once the table is complete.
	filling *filling
	// isDropped says that the next call must make a new table.
	isDropped bool
}

func (t *table) Count(census *term.Census) {
	census.AddBytes(tableBytes)
	census.Add(t.call...)
	t.answers.addTo(census)
	if t.filling != nil {
		census.AddHolder(t.filling)
	}
}

// tables is the tabling state of one machine.
type tables struct {
	*machine.Machine
	variants   variants
	predicates []*predicate
	// incomplete is a stack of the tables that may get more answers, and running a stack of those of them whose first call is under way.
	incomplete, running []*filling
	// withContext is how many of the incomplete have a context.
	withContext int
	// key is scratch space.
	key []term.Term
}

var tablesOfMachine = &machine.Local[*tables]{
	New: func(*machine.Machine) *tables { return &tables{} },
	Inherit: func(parent *tables) *tables {
		ts := &tables{}
		for _, p := range parent.predicates {
			ts.predicates = append(ts.predicates, newPredicate(p.declaration, p))
		}
		return ts
	},
}

func tablesOf(m *machine.Machine) *tables {
	ts := tablesOfMachine.Of(m)
	if ts.Machine == nil {
		ts.Machine = m
		ts.variants.store = m.Store
	}
	return ts
}

func (ts *tables) Count(census *term.Census) {
	for _, p := range ts.predicates {
		p.calls.addTo(census)
		for _, t := range p.tables {
			census.AddHolder(t)
		}
	}
	for _, f := range ts.incomplete {
		census.AddHolder(f)
	}
}

// call is a call of a tabled predicate.
func (ts *tables) call(p *predicate, args []term.Term) bool {
	key := args
	if p.moded != nil {
		ts.key = p.withoutModed(ts.key[:0], args)
		key = ts.key
	}
	hash := ts.variants.start(key)
	answer := ts.answerTerm(p.declaration, args)
	if t := p.find(&ts.variants, hash, key); t != nil {
		return ts.consume(t, answer)
	}
	ts.Charge(tableBytes)
	t := &table{Handle: ts.NewHandle("table"), declaration: p.declaration, answers: rows{width: len(answer.Args)}}
	p.put(&ts.variants, hash, key, t)
	// Until it begins, an exception could leave it empty.
	t.isDropped = true
	return ts.Call(fillName, t, answer)
}

// answerTerm returns the terms that an answer gives values to, for the call whose variables ts.variants has.
func (ts *tables) answerTerm(d *declaration, args []term.Term) *term.Compound {
	vars := ts.variants.vars
	answer := ts.ReusableCompound(answerName, len(vars)+len(d.moded))
	for i, v := range vars {
		answer.Args[i] = v
	}
	for i, moded := range d.moded {
		answer.Args[len(vars)+i] = args[moded.position]
	}
	return answer
}

func (ts *tables) asAnswer(t *table, answer term.Term) *term.Compound {
	c, ok := answer.(*term.Compound)
	if !ok || !c.Is(answerName, t.answers.width) {
		panic(ts.TypeError("answer", answer))
	}
	return c
}

// goal returns a fresh copy of a table's call, and leaves its variables in ts.variants.
func (ts *tables) goal(t *table) []term.Term {
	ts.variants.start(nil)
	args := make([]term.Term, t.declaration.key.Arity)
	for _, moded := range t.declaration.moded {
		args[moded.position] = ts.NewVar()
	}
	stored := t.call
	for i := range args {
		if args[i] == nil {
			args[i] = ts.variants.thaw(stored[0])
			stored = stored[1:]
		}
	}
	return args
}

// unifyAnswer gives a call one of its table's answers.
func (ts *tables) unifyAnswer(t *table, number int, answer *term.Compound) bool {
	ts.variants.start(nil)
	ts.Spend(len(answer.Args))
	for i, stored := range t.answers.row(number) {
		switch stored.(type) {
		case term.Integer, term.Atom:
		default:
			stored = ts.variants.thaw(stored)
		}
		if !ts.Unify(answer.Args[i], stored) {
			return false
		}
	}
	return true
}

// consume gives a call each answer of its table.
func (ts *tables) consume(t *table, answer *term.Compound) bool {
	if t.filling != nil {
		return ts.consumeIncomplete(t, answer)
	}
	count := t.answers.count()
	if count <= 1 {
		return count == 1 && ts.unifyAnswer(t, 0, answer)
	}
	next := 0
	return ts.Solutions([]term.Term{t, answer}, func() (ok, more bool) {
		next++
		return ts.unifyAnswer(t, next-1, answer), next < count
	})
}
