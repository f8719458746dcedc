package terms

import "github.com/durableclause/durableclause/engine/term"

// Rename returns t with fresh, plain variables, but for those to keep. Parts
// that need no change are shared, so the result does not outlive backtracking.
func Rename(s *term.Store, t term.Term, keep []*term.Var) term.Term {
	r := renamer{store: s}
	for _, v := range keep {
		if r.twins.Get(v) == nil {
			r.twins.Add(v, v)
		}
	}
	return r.rename(t, 0)
}

type renamer struct {
	store      *term.Store
	attributes bool
	twins      term.VarMap
}

func (r *renamer) variable(v *term.Var, depth int) term.Term {
	if twin := r.twins.Get(v); twin != nil {
		return twin
	}
	r.store.Spend(term.WorkPerGas)
	twin := r.store.ReusableVar()
	r.twins.Add(v, twin)
	if r.attributes && v.Attributed() {
		// A cell with attributes must not be used again.
		r.store.KeepCells()
		r.store.SetAttributes(twin, r.rename(v.Attributes(), r.store.Descend(depth)))
	}
	return twin
}

// lazyCopy is a chain of compounds, each the last argument of the one before, copied only as far as it has changed.
type lazyCopy struct {
	root term.Term
	// newest is the last compound copied, and behind is how many have been passed since.
	newest *term.Compound
	behind int
}

// sharedPart returns the slot where the copy goes on into the original.
func (l *lazyCopy) sharedPart() *term.Term {
	if l.newest == nil {
		return &l.root
	}
	return &l.newest.Args[len(l.newest.Args)-1]
}

func (l *lazyCopy) catchUp(s *term.Store) {
	for ; l.behind > 0; l.behind-- {
		slot := l.sharedPart()
		c := term.Deref(*slot).(*term.Compound)
		s.Spend(2 * term.WorkPerGas)
		l.newest = s.ReusableCompound(c.Name, len(c.Args))
		copy(l.newest.Args, c.Args)
		s.Charge(0)
		*slot = l.newest
	}
}

func (r *renamer) rename(t term.Term, depth int) term.Term {
	var spine term.Spine
	t = term.Deref(t)
	result := lazyCopy{root: t}
	for {
		c, ok := t.(*term.Compound)
		if !ok || len(c.Args) == 0 {
			break
		}
		r.store.Follow(&spine, c)
		result.behind++
		last := len(c.Args) - 1
		for i, arg := range c.Args[:last] {
			arg = term.Deref(arg)
			if !is[*term.Var](arg) && !is[*term.Compound](arg) {
				continue
			}
			if twin := r.rename(arg, r.store.Descend(depth)); twin != arg {
				result.catchUp(r.store)
				result.newest.Args[i] = twin
			}
		}
		t = term.Deref(c.Args[last])
	}
	if v, ok := t.(*term.Var); ok {
		if twin := r.variable(v, depth); twin != t {
			result.catchUp(r.store)
			*result.sharedPart() = twin
		}
	}
	return result.root
}
