package term

// Cons returns [head|tail].
func (s *Store) Cons(head, tail Term) *Compound {
	c := s.Alloc(ConsName, 2)
	c.Args[0] = head
	c.Args[1] = tail
	return c
}

// List returns a list of the items.
func (s *Store) List(items ...Term) Term { return s.PartialList(items, Nil) }

// PartialList returns a list of the items that ends in tail.
func (s *Store) PartialList(items []Term, tail Term) Term {
	s.Reserve(len(items) * (compoundBytes + 2*slotBytes))
	s.Spend(len(items) * WorkPerGas)
	for i := len(items) - 1; i >= 0; i-- {
		tail = s.Cons(items[i], tail)
	}
	return tail
}

// EachItem visits the dereferenced items of a list, and returns what it ends in:
// Nil for a proper list. It returns nil if visit stopped it by returning false.
func (s *Store) EachItem(list Term, visit func(Term) bool) Term {
	var spine Spine
	for {
		list = Deref(list)
		cell, ok := list.(*Compound)
		if !ok || !cell.Is(ConsName, 2) {
			return list
		}
		s.Follow(&spine, cell)
		if !visit(Deref(cell.Args[0])) {
			return nil
		}
		list = cell.Args[1]
	}
}

// AsList returns the dereferenced items of t if it is a proper list.
func (s *Store) AsList(t Term) ([]Term, bool) {
	items, tail := s.splitList(t)
	return items, tail == Nil
}

// Items returns the dereferenced items of a proper list, and throws for anything else.
func (s *Store) Items(list Term) []Term {
	items, tail := s.splitList(list)
	if IsVar(tail) {
		panic(s.InstantiationError())
	}
	if tail != Nil {
		panic(s.TypeError("list", list))
	}
	return items
}

func (s *Store) splitList(t Term) (items []Term, tail Term) {
	length := 0
	tail = s.EachItem(t, func(Term) bool {
		length++
		return true
	})
	if length == 0 {
		return nil, tail
	}
	items = make([]Term, length)
	for i := range items {
		cell := Deref(t).(*Compound)
		items[i] = Deref(cell.Args[0])
		t = cell.Args[1]
	}
	return items, tail
}

// ListCells returns a source of this many list cells, whose arguments the caller must fill in.
// A cell keeps its neighbours alive, uncounted, so use it only for small items such as characters.
func (s *Store) ListCells(count int) func() *Compound {
	// Go allocates and marks a block much sooner than as many cells.
	const cellsPerBlock = 16
	type cell struct {
		Compound
		args [2]Term
	}
	var block []cell
	return func() *Compound {
		if len(block) == 0 {
			block = make([]cell, min(count, cellsPerBlock))
			count -= len(block)
			s.headroom -= int64(len(block)) * (compoundBytes + 2*slotBytes)
		}
		next := &block[0]
		block = block[1:]
		next.Name = ConsName
		next.Args = next.args[:]
		return &next.Compound
	}
}
