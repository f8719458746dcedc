package terms

import (
	"math/big"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

func defineNumbers(l *machine.Library) {
	l.Define("succ", 2, succ)
	l.Define("$as_number", 2, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[1], arith.AsNumber(m.Store, args[0]))
	})
	l.Define("$seed_random", 1, func(m *machine.Machine, args []term.Term) bool {
		sum := FingerprintOf(m.Store, args[0])
		m.Seed(new(big.Int).SetBytes(sum[:8]).Uint64())
		return true
	})
}

func succ(m *machine.Machine, args []term.Term) bool {
	for i := range args {
		n := arith.AsNumber(m.Store, args[i])
		args[i] = n
		if term.IsVar(n) {
			continue
		}
		if !term.IsInteger(n) {
			panic(m.TypeError("integer", n))
		}
		if arith.Sign(m.Store, n) < 0 {
			panic(m.DomainError("not_less_than_zero", n))
		}
	}
	switch {
	case !term.IsVar(args[0]):
		return m.Unify(args[1], arith.Add(m.Store, args[0], term.Integer(1)))
	case term.IsVar(args[1]):
		panic(m.InstantiationError())
	}
	return args[1] != term.Integer(0) && m.Unify(args[0], arith.Subtract(m.Store, args[1], term.Integer(1)))
}
