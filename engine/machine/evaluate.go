package machine

import (
	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/term"
)

// operation is a function of two arguments that evalSmall knows.
type operation uint8

const (
	add operation = iota + 1
	subtract
	multiply
	modulo
	quotient
	shiftRight
	bitAnd
	bitOr
	minimum
	maximum
)

var operations = map[term.Atom]operation{
	'+':                add,
	'-':                subtract,
	'*':                multiply,
	term.Intern("mod"): modulo,
	term.Intern("//"):  quotient,
	term.Intern(">>"):  shiftRight,
	term.Intern(`/\`):  bitAnd,
	term.Intern(`\/`):  bitOr,
	term.Intern("min"): minimum,
	term.Intern("max"): maximum,
}

func (m *Machine) evaluate(p *pattern, vars []term.Term) term.Term {
	if n, ok := evalSmall(p, vars); ok {
		return n
	}
	m.running = m.library.is
	value := m.evalAny(p, vars, 0)
	m.running = nil
	return value
}

// isShownBy is for a left side of is/2 that does not match the value, since it may be text.
func (m *Machine) isShownBy(value term.Term, left *pattern, vars []term.Term) bool {
	return (left.kind == boundSlot || left.kind <= atomConstant) && arith.IsShownBy(m.Store, value, m.build(left, vars))
}

// evalAny applies the functions of an expression where they stand, and builds only what is no function of up to two numbers.
func (m *Machine) evalAny(p *pattern, vars []term.Term, depth int) term.Term {
	switch len(p.args) {
	case 0:
		if p.kind == atomConstant && arith.Constant(p.name) != nil {
			return arith.Constant(p.name)(m.Store)
		}
	case 1:
		if f := arith.Unary(p.name); f != nil {
			m.Spend(2)
			return f(m.Store, m.evalAny(&p.args[0], vars, m.Descend(depth)))
		}
	case 2:
		if f := arith.Binary(p.name); f != nil {
			m.Spend(4)
			x := m.evalAny(&p.args[0], vars, m.Descend(depth))
			return f(m.Store, x, m.evalAny(&p.args[1], vars, m.Descend(depth)))
		}
	}
	return arith.Eval(m.Store, m.argument(p, vars))
}

// evalSmall evaluates the common operations on small integers without building a term. It gives up on anything else.
func evalSmall(p *pattern, vars []term.Term) (n term.Integer, ok bool) {
	switch {
	case p.kind == boundSlot:
		n, ok = term.Deref(vars[p.slot]).(term.Integer)
		return n, ok
	case p.operation == 0:
		n, ok = p.value.(term.Integer)
		return n, ok
	}
	x, ok := evalSmall(&p.args[0], vars)
	if !ok {
		return 0, false
	}
	y, ok := evalSmall(&p.args[1], vars)
	if !ok {
		return 0, false
	}
	switch p.operation {
	case add:
		return arith.AddSmall(x, y)
	case subtract:
		return arith.SubtractSmall(x, y)
	case multiply:
		return arith.MultiplySmall(x, y)
	case bitAnd:
		return x & y, true
	case bitOr:
		return x | y, true
	case minimum:
		return min(x, y), true
	case maximum:
		return max(x, y), true
	}
	if y <= 0 {
		return 0, false
	}
	switch p.operation {
	case modulo:
		return arith.FloorMod(x, y), true
	case quotient:
		return x / y, true
	default:
		return x >> y, true
	}
}
