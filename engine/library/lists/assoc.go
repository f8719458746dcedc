package lists

import (
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// An assoc is an AVL tree with SWI-Prolog's layout: t, or t(Key, Value, Lean, Left, Right).
// Lean is <, - or >, and points at the deeper side.

const (
	treeName term.Atom = 't'
	level    term.Atom = '-'

	left, right = 0, 1
)

var leanTo = [2]term.Term{left: term.Atom('<'), right: term.Atom('>')}

type node struct {
	key, value, lean term.Term
	children         [2]term.Term
}

type avl struct{ *term.Store }

func defineAssoc(l *machine.Library) {
	l.Define("get_assoc", 3, func(m *machine.Machine, args []term.Term) bool {
		value, ok := avl{m.Store}.find(args[1], args[0])
		return ok && m.Unify(args[2], value)
	})
	l.Define("put_assoc", 4, func(m *machine.Machine, args []term.Term) bool {
		tree, _ := avl{m.Store}.insert(args[1], args[0], args[2], 0)
		return m.Unify(args[3], tree)
	})
	l.Define("$assoc_remove", 3, func(m *machine.Machine, args []term.Term) bool {
		tree, _ := avl{m.Store}.remove(args[1], args[0], 0)
		return m.Unify(args[2], tree)
	})
}

// open returns the root of a tree, unless it is empty.
func (a avl) open(tree term.Term) (node, bool) {
	a.Spend(term.WorkPerGas / 2)
	if args, ok := term.Match(tree, treeName, 5); ok {
		return node{args[0], args[1], term.Deref(args[2]), [2]term.Term{term.Deref(args[3]), term.Deref(args[4])}}, true
	}
	if tree != treeName {
		panic(a.TypeError("btree", tree))
	}
	return node{}, false
}

// root returns the root of a tree that, by its parent's lean, cannot be empty.
func (a avl) root(tree term.Term) node {
	n, ok := a.open(tree)
	if !ok {
		panic(a.TypeError("btree", tree))
	}
	return n
}

func (a avl) close(n node) term.Term {
	a.Spend(4 * term.WorkPerGas)
	return a.New(treeName, n.key, n.value, n.lean, n.children[left], n.children[right])
}

func sideOf(order int) int {
	if order < 0 {
		return left
	}
	return right
}

func (a avl) find(tree, key term.Term) (term.Term, bool) {
	for depth := 0; ; depth = a.Descend(depth) {
		n, ok := a.open(tree)
		if !ok {
			return nil, false
		}
		order := a.Compare(key, n.key)
		if order == 0 {
			return n.value, true
		}
		tree = n.children[sideOf(order)]
	}
}

func (a avl) insert(tree, key, value term.Term, depth int) (result term.Term, grew bool) {
	n, ok := a.open(tree)
	if !ok {
		return a.close(node{key, value, level, [2]term.Term{treeName, treeName}}), true
	}
	order := a.Compare(key, n.key)
	if order == 0 {
		n.value = value
		return a.close(n), false
	}
	side := sideOf(order)
	n.children[side], grew = a.insert(n.children[side], key, value, a.Descend(depth))
	if grew {
		n = a.tilt(n, side)
	}
	return a.close(n), grew && n.lean != level
}

func (a avl) remove(tree, key term.Term, depth int) (result term.Term, shrank bool) {
	n, ok := a.open(tree)
	if !ok {
		return tree, false
	}
	order := a.Compare(key, n.key)
	side := sideOf(order)
	if order == 0 {
		for side := range n.children {
			if n.children[side] == treeName {
				return n.children[1-side], true
			}
		}
		// The nearest key on the deeper side takes its place.
		side = left
		if n.lean == leanTo[right] {
			side = right
		}
		heir := a.outermost(n.children[side], 1-side)
		key = heir.key
		n.value = heir.value
		n.key = heir.key
	}
	n.children[side], shrank = a.remove(n.children[side], key, a.Descend(depth))
	if shrank {
		n = a.tilt(n, 1-side)
	}
	return a.close(n), shrank && n.lean == level
}

func (a avl) outermost(tree term.Term, side int) node {
	n := a.root(tree)
	for depth := 0; n.children[side] != treeName; depth = a.Descend(depth) {
		n = a.root(n.children[side])
	}
	return n
}

// tilt rebalances a node one of whose sides has become deeper, by one, compared with the other.
func (a avl) tilt(n node, side int) node {
	other := 1 - side
	switch n.lean {
	case level:
		n.lean = leanTo[side]
		return n
	case leanTo[other]:
		n.lean = level
		return n
	}
	child := a.root(n.children[side])
	if child.lean != leanTo[other] {
		if child.lean == level {
			child.lean = leanTo[other]
		} else {
			n.lean = level
			child.lean = level
		}
		n.children[side] = child.children[other]
		child.children[other] = a.close(n)
		return child
	}
	pivot := a.root(child.children[other])
	n.lean = level
	child.lean = level
	switch pivot.lean {
	case leanTo[side]:
		n.lean = leanTo[other]
	case leanTo[other]:
		child.lean = leanTo[side]
	}
	child.children[other], n.children[side] = pivot.children[side], pivot.children[other]
	pivot.lean, pivot.children[side], pivot.children[other] = level, a.close(child), a.close(n)
	return pivot
}
