package machine

import "github.com/durableclause/durableclause/engine/term"

// templateSize is the number of subterms from which a term is not turned into patterns.
const templateSize = 64

// variables gives the variables of one clause their slots, and turns its terms into patterns.
type variables struct {
	store *term.Store
	// atRunTime is set for a goal that call/1 compiles: its variables are the caller's, and are used as they are.
	atRunTime bool
	info      map[*term.Var]*variable
	// set lists the variables that hold a value at the point being compiled.
	set   []*variable
	slots int
	// size counts the patterns made.
	size int
}

type variable struct {
	uses int
	slot int
	set  bool
}

// count notes each use of a variable in t, and returns t's size in bytes.
func (vs *variables) count(t term.Term) (bytes int) {
	vs.store.Walk(t, func(sub term.Term) bool {
		bytes += patternBytes
		switch sub := sub.(type) {
		case *term.Var:
			if vs.info == nil {
				vs.info = map[*term.Var]*variable{}
			}
			if vs.info[sub] == nil {
				vs.info[sub] = &variable{slot: -1}
			}
			vs.info[sub].uses++
		case term.String:
			bytes += len(sub)
		case term.UninternedAtom:
			bytes += term.LongAtomBytes(sub)
		case *term.BigInt:
			bytes += sub.Int.BitLen() / 8
		}
		vs.store.Reserve(bytes)
		return true
	})
	return bytes
}

func (vs *variables) newSlot() int {
	vs.slots++
	return vs.slots - 1
}

func (vs *variables) markSet(v *variable) {
	if v.slot < 0 {
		v.slot = vs.newSlot()
	}
	v.set = true
	vs.set = append(vs.set, v)
}

// forget goes back to when only the first n variables were set, for another branch.
func (vs *variables) forget(n int) {
	for _, v := range vs.set[n:] {
		v.set = false
	}
	vs.set = vs.set[:n]
}

// unset returns the variables of t that hold no value yet, and how often t uses each.
func (vs *variables) unset(t term.Term) (order []*variable, uses map[*variable]int) {
	if vs.atRunTime {
		return nil, nil
	}
	uses = map[*variable]int{}
	vs.store.Walk(t, func(sub term.Term) bool {
		if v, ok := sub.(*term.Var); ok && !vs.info[v].set {
			uses[vs.info[v]]++
			if uses[vs.info[v]] == 1 {
				order = append(order, vs.info[v])
			}
		}
		return true
	})
	return order, uses
}

// isUnset reports whether t is a variable that holds no value yet.
func (vs *variables) isUnset(t term.Term) bool {
	v, ok := term.Deref(t).(*term.Var)
	return ok && !vs.atRunTime && !vs.info[v].set
}

func (vs *variables) patterns(terms []term.Term) []pattern {
	patterns := make([]pattern, len(terms))
	for i, t := range terms {
		vs.fill(&patterns[i], t, true)
	}
	return patterns
}

// headPatterns gives the arguments the first slots, so that a variable which first occurs as one needs no copying.
func (vs *variables) headPatterns(args []term.Term) []pattern {
	vs.slots = len(args)
	patterns := make([]pattern, len(args))
	for i, arg := range args {
		if !vs.isUnset(arg) {
			vs.fill(&patterns[i], arg, true)
			continue
		}
		v := vs.info[term.Deref(arg).(*term.Var)]
		vs.size++
		v.slot = i
		vs.markSet(v)
		patterns[i].kind = unused
	}
	markSkips(patterns)
	return patterns
}

// fill makes p the pattern of t. count has already refused cyclic and overdeep terms.
func (vs *variables) fill(p *pattern, t term.Term, mayBeLarge bool) {
	for {
		vs.size++
		if vs.atRunTime {
			p.value = t
			return
		}
		t, _ = WithoutSite(t)
		if v, ok := t.(*term.Var); ok {
			vs.fillVariable(p, vs.info[v])
			return
		}
		c, ok := t.(*term.Compound)
		if !ok || len(c.Args) == 0 {
			*p = constantPattern(t)
			return
		}
		// Only whole arguments are looked at, since looking again at each level would be quadratic.
		if mayBeLarge && vs.isTemplate(c) {
			*p = pattern{kind: template, value: vs.store.Copy(c)}
			return
		}
		mayBeLarge = false
		*p = pattern{kind: structure, name: c.Name, args: make([]pattern, len(c.Args))}
		if len(c.Args) == 2 {
			p.operation = operations[c.Name]
		}
		last := len(c.Args) - 1
		for i := range last {
			vs.fill(&p.args[i], c.Args[i], false)
		}
		if term.IsVar(c.Args[last]) {
			vs.fill(&p.args[last], c.Args[last], false)
			p.specialise()
			return
		}
		p = &p.args[last]
		t = c.Args[last]
	}
}

func (vs *variables) fillVariable(p *pattern, v *variable) {
	switch {
	case v.set:
		p.kind = boundSlot
	case v.uses == 1:
		p.kind = unused
	default:
		p.kind = freshSlot
		vs.markSet(v)
	}
	p.slot = int32(v.slot)
}

// isTemplate reports whether c is a dict or large, and shares no variable with anything.
func (vs *variables) isTemplate(c *term.Compound) bool {
	size := 0
	plain := vs.store.Walk(c, func(sub term.Term) bool {
		size++
		_, isSite := sub.(*Site)
		v, isVar := sub.(*term.Var)
		return !isSite && (!isVar || vs.info[v].uses == 1)
	})
	return plain && (size >= templateSize || c.Name == term.DictName)
}
