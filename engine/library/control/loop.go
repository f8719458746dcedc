package control

import (
	"math"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

func defineLoops(l *machine.Library) {
	l.Define("between", 3, between)
	l.Define("repeat", 0, func(m *machine.Machine, args []term.Term) bool {
		return m.Solutions(args, func() (ok, more bool) { return true, true })
	})
}

func between(m *machine.Machine, args []term.Term) bool {
	low := arith.AsNumber(m.Store, args[0])
	high := arith.AsNumber(m.Store, args[1])
	x := arith.AsNumber(m.Store, args[2])
	if !term.IsInteger(low) {
		panic(m.TypeError("integer", low))
	}
	if name, _ := term.AtomText(high); name == "inf" || name == "infinite" {
		high = term.Float(math.Inf(1))
	} else if !term.IsInteger(high) {
		panic(m.TypeError("integer", high))
	}
	if term.IsInteger(x) {
		return compareIntegers(m, low, x) <= 0 && compareIntegers(m, x, high) <= 0
	}
	if !term.IsVar(x) {
		panic(m.TypeError("integer", x))
	}
	if compareIntegers(m, low, high) > 0 {
		return false
	}
	return m.Solutions(args, func() (ok, more bool) {
		n := low
		more = compareIntegers(m, n, high) < 0
		if more {
			low = arith.Add(m.Store, n, term.Integer(1))
		}
		return m.Unify(x, n), more
	})
}

// compareIntegers orders an integer and an integer or infinity.
func compareIntegers(m *machine.Machine, n, bound term.Term) int {
	if _, endless := bound.(term.Float); endless {
		return -1
	}
	order, _ := arith.Compare(m.Store, n, bound)
	return order
}
