package term

// Copy returns t with fresh variables and no bindings left to undo, so the copy
// outlives backtracking. Attributes are not copied.
func (s *Store) Copy(t Term) Term {
	return (&copier{store: s}).copy(t, 0)
}

// CopyWithAttributes is Copy that also copies the attributes of variables.
func (s *Store) CopyWithAttributes(t Term) Term {
	return (&copier{store: s, attributes: true}).copy(t, 0)
}

// CopyToKeep is Copy for a term that is stored where backtracking does not reach, as by
// nb_setval/2. What is later bound in it is still undone, however old the choice point.
func (s *Store) CopyToKeep(t Term) Term {
	c := &copier{store: s}
	kept := c.copy(t, 0)
	if c.fresh.Len() > 0 {
		s.pinnedSerial = s.serial
		s.choiceSerial = s.serial
	}
	return kept
}

type copier struct {
	store      *Store
	attributes bool
	fresh      VarMap
}

func (c *copier) copy(t Term, depth int) Term {
	t = Deref(t)
	if v, ok := t.(*Var); ok {
		return c.variable(v, depth)
	}
	if x, ok := t.(*Compound); ok && len(x.Args) > 0 {
		return c.compound(x, depth)
	}
	return t
}

func (c *copier) compound(x *Compound, depth int) *Compound {
	var spine Spine
	root := c.store.Alloc(x.Name, len(x.Args))
	for copied := root; ; {
		c.store.Follow(&spine, x)
		c.store.Spend(WorkPerGas)
		c.store.Reserve(0)
		last := len(x.Args) - 1
		for i := range last {
			copied.Args[i] = c.copy(x.Args[i], c.store.Descend(depth))
		}
		next, ok := Deref(x.Args[last]).(*Compound)
		if !ok || len(next.Args) == 0 {
			copied.Args[last] = c.copy(x.Args[last], depth)
			return root
		}
		tail := c.store.Alloc(next.Name, len(next.Args))
		copied.Args[last] = tail
		copied = tail
		x = next
	}
}

func (c *copier) variable(v *Var, depth int) Term {
	if copied := c.fresh.Get(v); copied != nil {
		return copied
	}
	copied := c.store.NewVar()
	c.fresh.Add(v, copied)
	if c.attributes && v.Attributed() {
		copied.attributes = &attributeSlot{chain: c.copy(v.Attributes(), c.store.Descend(depth))}
	}
	return copied
}

// Walk visits t and its subterms, dereferenced, depth first and left to right.
// It stops and returns false as soon as visit does.
func (s *Store) Walk(t Term, visit func(Term) bool) bool { return s.walk(t, visit, 0) }

func (s *Store) walk(t Term, visit func(Term) bool, depth int) bool {
	var spine Spine
	for {
		t = Deref(t)
		if !visit(t) {
			return false
		}
		c, ok := t.(*Compound)
		if !ok || len(c.Args) == 0 {
			return true
		}
		s.Follow(&spine, c)
		last := len(c.Args) - 1
		for _, arg := range c.Args[:last] {
			if !s.walk(arg, visit, s.Descend(depth)) {
				return false
			}
		}
		t = c.Args[last]
	}
}

// Ground reports whether t has no unbound variable.
func (s *Store) Ground(t Term) bool {
	return s.Walk(t, func(sub Term) bool { return !IsVar(sub) })
}

// Variables returns the unbound variables of t in order of first appearance.
func (s *Store) Variables(t Term) []*Var {
	var vars []*Var
	var seen VarMap
	s.Walk(t, func(sub Term) bool {
		if v, ok := sub.(*Var); ok && seen.Get(v) == nil {
			seen.Add(v, v)
			vars = append(vars, v)
		}
		return true
	})
	return vars
}
