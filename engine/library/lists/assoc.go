package lists

import (
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// An assoc is an AVL tree with SWI-Prolog's layout: t, or t(Key, Value, Balance, Left, Right).
// Balance is <, - or >, and points at the deeper side.

const (
	treeName term.Atom = 't'
	balanced term.Atom = '-'

	left, right = 0, 1
)

var deeperOn = [2]term.Term{left: term.Atom('<'), right: term.Atom('>')}

type node struct {
	key, value, balance term.Term
	children            [2]term.Term
}

type avl struct{ *term.Store }

func defineAssoc(l *machine.Library) {
	l.Define("get_assoc", 3, func(m *machine.Machine, args []term.Term) bool {
		value, ok := avl{Store: m.Store}.find(args[1], args[0])
		return ok && m.Unify(args[2], value)
	})
	l.Define("put_assoc", 4, func(m *machine.Machine, args []term.Term) bool {
		tree, _ := avl{Store: m.Store}.insert(args[1], args[0], args[2], 0)
		return m.Unify(args[3], tree)
	})
	l.Define("$assoc_remove", 3, func(m *machine.Machine, args []term.Term) bool {
		tree, _ := avl{Store: m.Store}.remove(args[1], args[0], 0)
		return m.Unify(args[2], tree)
	})
}

// unpack returns the root of a tree, unless it is empty.
func (a avl) unpack(tree term.Term) (node, bool) {
	a.Spend(term.WorkPerGas / 2)
	if args, ok := term.Match(tree, treeName, 5); ok {
		return node{
			key:      args[0],
			value:    args[1],
			balance:  term.Deref(args[2]),
			children: [2]term.Term{term.Deref(args[3]), term.Deref(args[4])},
		}, true
	}
	if tree != treeName {
		panic(a.TypeError("btree", tree))
	}
	return node{}, false
}

// root returns the root of a tree that, by its parent's balance, cannot be empty.
func (a avl) root(tree term.Term) node {
	n, ok := a.unpack(tree)
	if !ok {
		panic(a.TypeError("btree", tree))
	}
	return n
}

func (a avl) pack(n node) term.Term {
	a.Spend(4 * term.WorkPerGas)
	return a.New(treeName, n.key, n.value, n.balance, n.children[left], n.children[right])
}

func sideOf(order int) int {
	if order < 0 {
		return left
	}
	return right
}

func (a avl) find(tree, key term.Term) (term.Term, bool) {
	for depth := 0; ; depth = a.Descend(depth) {
		n, ok := a.unpack(tree)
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
	n, ok := a.unpack(tree)
	if !ok {
		return a.pack(node{key: key, value: value, balance: balanced, children: [2]term.Term{treeName, treeName}}), true
	}
	order := a.Compare(key, n.key)
	if order == 0 {
		n.value = value
		return a.pack(n), false
	}
	side := sideOf(order)
	n.children[side], grew = a.insert(n.children[side], key, value, a.Descend(depth))
	if grew {
		n = a.rebalance(n, side)
	}
	return a.pack(n), grew && n.balance != balanced
}

func (a avl) remove(tree, key term.Term, depth int) (result term.Term, shrank bool) {
	n, ok := a.unpack(tree)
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
		if n.balance == deeperOn[right] {
			side = right
		}
		replacement := a.outermost(n.children[side], 1-side)
		key = replacement.key
		n.value = replacement.value
		n.key = replacement.key
	}
	n.children[side], shrank = a.remove(n.children[side], key, a.Descend(depth))
	if shrank {
		n = a.rebalance(n, 1-side)
	}
	return a.pack(n), shrank && n.balance == balanced
}

func (a avl) outermost(tree term.Term, side int) node {
	n := a.root(tree)
	for depth := 0; n.children[side] != treeName; depth = a.Descend(depth) {
		n = a.root(n.children[side])
	}
	return n
}

// rebalance rebalances a node one of whose sides has become deeper, by one, compared with the other.
func (a avl) rebalance(n node, side int) node {
	other := 1 - side
	switch n.balance {
	case balanced:
		n.balance = deeperOn[side]
		return n
	case deeperOn[other]:
		n.balance = balanced
		return n
	}
	child := a.root(n.children[side])
	if child.balance != deeperOn[other] {
		if child.balance == balanced {
			child.balance = deeperOn[other]
		} else {
			n.balance = balanced
			child.balance = balanced
		}
		n.children[side] = child.children[other]
		child.children[other] = a.pack(n)
		return child
	}
	pivot := a.root(child.children[other])
	n.balance = balanced
	child.balance = balanced
	switch pivot.balance {
	case deeperOn[side]:
		n.balance = deeperOn[other]
	case deeperOn[other]:
		child.balance = deeperOn[side]
	}
	child.children[other] = pivot.children[side]
	n.children[side] = pivot.children[other]
	pivot.balance = balanced
	pivot.children[side] = a.pack(child)
	pivot.children[other] = a.pack(n)
	return pivot
}
