package term

// Allocating and collecting terms takes Go longer than the rest of a call. So the
// cells that clauses build are noted, and used again once the solver has backtracked
// past their making. Whoever may hold on to a term for longer calls KeepCells first.

const (
	// The kinds of cell are variables, open pairs, and compounds of 1 to maxReusedArity arguments.
	maxReusedArity = 6
	varCells       = 0
	pairCells      = maxReusedArity + 1
	cellKinds      = maxReusedArity + 2

	// maxCells bounds the cells of one kind that are noted.
	maxCells = 1 << 14
)

// CellMark says how many of the noted cells are in use.
type CellMark struct {
	used [cellKinds]uint16
	// epoch counts the calls of KeepCells.
	epoch uint64
}

type cells struct {
	now CellMark
	// kept is how many were in use at the last KeepCells.
	kept      [cellKinds]uint16
	vars      []*Var
	pairs     []*openPair
	compounds [maxReusedArity + 1][]*Compound
}

// MarkCells returns a mark for ReuseCells.
func (s *Store) MarkCells() CellMark { return s.cells.now }

// ReuseCells frees the cells made since the mark. Undo their bindings first.
func (s *Store) ReuseCells(mark *CellMark) {
	if mark.epoch == s.cells.now.epoch {
		s.cells.now.used = mark.used
	} else {
		s.cells.now.used = s.cells.kept
	}
}

// KeepCells leaves all cells now in use to Go's collector.
func (s *Store) KeepCells() {
	s.cells.kept = s.cells.now.used
	s.cells.now.epoch++
}

// ForgetCells is KeepCells that also lets go of the free ones, and of the garbage that they point at.
func (s *Store) ForgetCells() {
	s.cells = cells{now: CellMark{epoch: s.cells.now.epoch + 1}}
}

// noteCell adds a cell that is in use to the list of its kind. A full list starts again.
func noteCell[T Var | Compound | openPair](s *Store, kind int, list []*T, cell *T) []*T {
	if len(list) == maxCells {
		list = list[:0]
		s.cells.now.used[kind] = 0
		s.KeepCells()
	}
	s.cells.now.used[kind]++
	return append(list, cell)
}

// ReusableVar is NewVar for the solver.
func (s *Store) ReusableVar() *Var {
	at := int(s.cells.now.used[varCells])
	if at >= len(s.cells.vars) {
		v := s.NewVar()
		s.cells.vars = noteCell(s, varCells, s.cells.vars, v)
		return v
	}
	s.cells.now.used[varCells]++
	s.serial++
	v := s.cells.vars[at]
	v.ref = nil
	v.serial = s.serial
	return v
}

// ReusableCompound is Alloc for the solver.
func (s *Store) ReusableCompound(name Atom, arity int) *Compound {
	if arity < 1 || arity > maxReusedArity {
		return s.Alloc(name, arity)
	}
	list := s.cells.compounds[arity]
	at := int(s.cells.now.used[arity])
	if at >= len(list) {
		c := s.Alloc(name, arity)
		s.cells.compounds[arity] = noteCell(s, arity, list, c)
		return c
	}
	s.cells.now.used[arity]++
	c := list[at]
	c.Name = name
	return c
}

type openPair struct {
	Compound
	args [2]Term
	rest Var
}

// ReusablePair returns name(first, Rest) with a new variable as Rest, in one cell.
// Most lists are built this way, an element at a time.
func (s *Store) ReusablePair(name Atom, first Term) (*Compound, *Var) {
	var pair *openPair
	if at := int(s.cells.now.used[pairCells]); at < len(s.cells.pairs) {
		s.cells.now.used[pairCells]++
		pair = s.cells.pairs[at]
		pair.rest.ref = nil
	} else {
		pair = s.newPair()
	}
	s.serial++
	pair.rest.serial = s.serial
	pair.Name = name
	pair.args[0] = first
	return &pair.Compound, &pair.rest
}

func (s *Store) newPair() *openPair {
	s.headroom -= compoundBytes + 2*slotBytes + varBytes
	pair := &openPair{}
	pair.Args = pair.args[:]
	pair.args[1] = &pair.rest
	s.cells.pairs = noteCell(s, pairCells, s.cells.pairs, pair)
	return pair
}

// ReusableCopy is Copy for the solver, of a term that Copy has made and in which no variable occurs twice.
func (s *Store) ReusableCopy(original *Compound) *Compound {
	s.Reserve(0)
	root := s.ReusableCompound(original.Name, len(original.Args))
	for copied := root; ; {
		s.Spend(len(original.Args))
		var tail, originalTail *Compound
		for i, arg := range original.Args {
			inner, isCompound := arg.(*Compound)
			_, isVar := arg.(*Var)
			switch {
			case isVar:
				copied.Args[i] = s.ReusableVar()
			case !isCompound || len(inner.Args) == 0:
				copied.Args[i] = arg
			case i < len(original.Args)-1:
				copied.Args[i] = s.ReusableCopy(inner)
			default:
				originalTail = inner
				tail = s.ReusableCompound(inner.Name, len(inner.Args))
				copied.Args[i] = tail
			}
		}
		if tail == nil {
			return root
		}
		copied = tail
		original = originalTail
	}
}
