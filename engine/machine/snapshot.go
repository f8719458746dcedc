package machine

import "github.com/durableclause/durableclause/engine/term"

const (
	// cellsPerValue is about how many subterms of a value fill a line.
	cellsPerValue = 40
	// Once a snapshot has this many cells, the goals that are added to it get no values.
	cellsPerSnapshot = 120
)

// Goal is a goal of the program, with the values that its variables had.
type Goal struct {
	*Site
	Values []Value
}

// Value is the start of what a variable was bound to.
type Value struct {
	Name string
	Excerpt
}

// Excerpt is the start of a term: its first subterms in the order written. Backtracking does not change it,
// and taking one costs the run no gas, memory or variable numbers.
type Excerpt []cell

// cell is a subterm. A compound's arguments follow it.
type cell struct {
	// atomic is nil for a compound, and for a variable, whose arity is -1.
	atomic term.Term
	name   term.Atom
	arity  int
}

var ellipsis = term.Intern("...")

// ExcerptOf returns the start of any term, however large or cyclic.
func ExcerptOf(t term.Term) Excerpt { return Excerpt(nil).add(t, cellsPerValue) }

// add appends t. Once there are limit cells, it puts ... for each compound.
func (e Excerpt) add(t term.Term, limit int) Excerpt {
	switch t := term.Deref(t).(type) {
	case *term.Var:
		return append(e, cell{arity: -1})
	case *term.Compound:
		if len(e) >= limit {
			return append(e, cell{atomic: ellipsis})
		}
		// An odd number of arguments keeps a dict's pairs whole.
		args := t.Args[:min(len(t.Args), cellsPerValue+1)]
		e = append(e, cell{name: t.Name, arity: len(args)})
		for _, arg := range args {
			e = e.add(arg, limit)
		}
		return e
	default:
		return append(e, cell{atomic: t})
	}
}

// Build returns the excerpt as a term of another store, with what leaf returns for each atomic subterm and, given nil, for each variable.
func (e Excerpt) Build(s *term.Store, leaf func(term.Term) term.Term) term.Term {
	var build func() term.Term
	build = func() term.Term {
		first := e[0]
		e = e[1:]
		if first.atomic != nil || first.arity < 0 {
			return leaf(first.atomic)
		}
		c := s.Alloc(first.name, first.arity)
		for i := range c.Args {
			c.Args[i] = build()
		}
		return c
	}
	return build()
}

// snapshot holds goals with their values. It is filled again and again, so it keeps its memory.
type snapshot struct {
	goals  []Goal
	values []Value
	cells  Excerpt
}

func (s *snapshot) reset() {
	clear(s.cells)
	s.goals = s.goals[:0]
	s.values = s.values[:0]
	s.cells = s.cells[:0]
}

// add appends a goal with the values in these slots of a frame, unless it repeats the last goal.
func (s *snapshot) add(site *Site, slots []namedSlot, vars []term.Term) {
	if n := len(s.goals); n == maxStackGoals || n > 0 && s.goals[n-1].Site == site {
		return
	}
	firstValue := len(s.values)
	if len(s.cells) >= cellsPerSnapshot {
		slots = nil
	}
	for _, named := range slots {
		if named.slot >= len(vars) || vars[named.slot] == nil || term.IsVar(vars[named.slot]) {
			continue
		}
		start := len(s.cells)
		s.cells = s.cells.add(vars[named.slot], start+cellsPerValue)
		s.values = append(s.values, Value{Name: named.name, Excerpt: s.cells[start:]})
	}
	s.goals = append(s.goals, Goal{Site: site, Values: s.values[firstValue:]})
}
