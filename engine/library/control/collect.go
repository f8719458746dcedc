package control

import (
	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// bag keeps copies of solutions while their goal backtracks.
type bag struct {
	term.Handle
	items []term.Term
}

const bagItemBytes = 16

func (b *bag) Count(census *term.Census) {
	census.AddBytes(len(b.items) * bagItemBytes)
	census.Add(b.items...)
}

// state returns an argument that must be an object that this package made.
func state[T term.Object](m *machine.Machine, t term.Term) T {
	object, ok := t.(T)
	if !ok {
		panic(m.TypeError("collector", t))
	}
	return object
}

func defineCollecting(l *machine.Library) {
	l.Define("$new_bag", 1, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[0], &bag{Handle: m.NewHandle("bag")})
	})
	l.Define("$bag_add", 2, func(m *machine.Machine, args []term.Term) bool {
		b := state[*bag](m, args[0])
		m.Charge(bagItemBytes)
		b.items = append(b.items, m.CopyWithAttributes(args[1]))
		return true
	})
	l.Define("$bag_size", 2, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[1], term.Integer(len(state[*bag](m, args[0]).items)))
	})
	// '$bag_take'(+Bag, -List, ?Tail) empties the bag.
	l.Define("$bag_take", 3, func(m *machine.Machine, args []term.Term) bool {
		b := state[*bag](m, args[0])
		list := m.PartialList(b.items, args[2])
		b.items = nil
		return m.Unify(args[1], list)
	})
	// '$add_to'(+Total, +Expression) adds to the argument of total(Number). Backtracking does not undo it.
	l.Define("$add_to", 2, func(m *machine.Machine, args []term.Term) bool {
		total, ok := term.Match(args[0], totalName, 1)
		if ok {
			total[0] = arith.Add(m.Store, arith.Eval(m.Store, total[0]), arith.Eval(m.Store, args[1]))
		}
		return ok
	})
	l.Define("$free_variables", 4, freeVariables)
}

var (
	totalName = term.Intern("total")
	fieldName = term.Intern("$field")
)

// freeVariables is '$free_variables'(+Template, +Goal, -Bare, -Free). Bare is Goal without
// any Bound^ in front, and Free lists its variables that are in neither Template nor a Bound.
func freeVariables(m *machine.Machine, args []term.Term) bool {
	var spine term.Spine
	bound := args[0]
	module, goal := machine.StripModule(m.Store, machine.User, args[1])
	for c, ok := goal.(*term.Compound); ok && c.Is('^', 2); c, ok = goal.(*term.Compound) {
		m.Follow(&spine, c)
		bound = m.Cons(c.Args[0], bound)
		module, goal = machine.StripModule(m.Store, module, c.Args[1])
	}
	// The variable that stands for a Dict.key is the loader's, so its author could not have bound it with ^.
	m.Walk(goal, func(sub term.Term) bool {
		if c, ok := sub.(*term.Compound); ok && (c.Is(term.Dot, 3) || c.Is(fieldName, 3)) {
			bound = m.Cons(c.Args[2], bound)
		}
		return true
	})
	var free []term.Term
	for _, v := range m.Variables(m.Cons(bound, goal))[len(m.Variables(bound)):] {
		free = append(free, v)
	}
	return m.Unify(args[2], machine.Qualify(m.Store, module, goal)) && m.Unify(args[3], m.List(free...))
}
