package syntax

import "fmt"

// stackEntryBytes is about the size of an operand or an operator that waits on its stack.
const stackEntryBytes = 48

// context says which punctuation ends an expression instead of being an operator in it.
type context uint8

const (
	inBrackets context = iota
	inArguments
	inList
)

// operator waits on a stack for its right operand.
type operator struct {
	name string
	Span
	binding
}

// expression reads operands and operators by precedence. It keeps them on
// stacks rather than recursing, so that a chain may have any length.
func (p *parser) expression(within context) operand {
	base := len(p.operators)
	for {
		p.pushOperand(base)
		if !p.pushInfix(base, within) {
			break
		}
	}
	p.reduce(base, MaxPriority)
	return p.popFrom(len(p.operands) - 1)[0]
}

// pushOperand reads any prefix operators and the operand after them.
func (p *parser) pushOperand(base int) {
	for {
		if p.token.kind == tokenName && !p.atFunctorOrNumber() && !p.afterDot(base) {
			as := p.opts.Ops.table()[p.token.text]
			if as[prefix].defined() {
				p.pushOperator(as[prefix])
				continue
			}
			if p.endsOperand(base, as) && p.demoteOperator(base) {
				return
			}
		} else if !p.token.startsTerm() && p.demoteOperator(base) {
			return
		}
		value := p.primary()
		p.operands = append(p.operands, value)
		return
	}
}

func (p *parser) atFunctorOrNumber() bool {
	following := byteAt(p.text, p.token.End)
	return following == '(' || following == '{' || p.atNegativeNumber()
}

// afterDot reports whether a dict key is due, which is never an operator.
func (p *parser) afterDot(base int) bool {
	return len(p.operators) > base && p.operators[len(p.operators)-1].name == "."
}

// endsOperand reports whether the current name, where an operand is due, is better read as the operator after one.
func (p *parser) endsOperand(base int, as bindings) bool {
	following := as[infix]
	if !following.defined() {
		following = as[postfix]
	}
	if !following.defined() || len(p.operators) == base {
		return false
	}
	ahead := p.peek()
	if as[infix].defined() && !as[postfix].defined() && !ahead.startsTerm() {
		return false
	}
	if following.left() > int(p.operators[len(p.operators)-1].priority) {
		return true
	}
	// In "table = 1", nothing could come of taking = for the operand of table.
	next := p.opts.Ops.table()[ahead.text]
	return as[infix].defined() && (ahead.kind != tokenName || !next[infix].defined() && !next[postfix].defined())
}

// demoteOperator finds another reading for the newest operator, which has no
// right operand: a prefix one is an atom, and an infix one may also be postfix.
func (p *parser) demoteOperator(base int) bool {
	if len(p.operators) == base {
		return false
	}
	top := len(p.operators) - 1
	op := p.operators[top]
	if op.kind.fixity() == prefix {
		p.operators = p.operators[:top]
		p.operands = append(p.operands, operand{term: p.atom(op.name), Span: op.Span})
		return true
	}
	op.binding = p.opts.Ops.table()[op.name][postfix]
	if op.defined() {
		p.operators = p.operators[:top]
		p.reduce(base, op.left())
		p.apply(op)
	}
	return op.defined()
}

// pushInfix reads any postfix operators, and reports whether an infix one came after them.
func (p *parser) pushInfix(base int, within context) bool {
	for p.mayBeOperator(within) {
		switch as := p.opts.Ops.table()[p.token.text]; {
		case as[infix].defined():
			p.reduce(base, as[infix].left())
			p.pushOperator(as[infix])
			return true
		case as[postfix].defined():
			p.reduce(base, as[postfix].left())
			p.apply(operator{name: p.token.text, Span: p.token.Span, binding: as[postfix]})
			p.advance()
		default:
			return false
		}
	}
	return false
}

func (p *parser) mayBeOperator(within context) bool {
	switch p.token.kind {
	case tokenName:
		return true
	case tokenQuotedName:
		// Quotes make an operator a plain atom, unless its name cannot do without them.
		return needsQuotes(p.token.text)
	}
	return p.token.is(',') && within == inBrackets || p.token.is('|') && within != inList
}

func (p *parser) pushOperator(b binding) {
	p.operators = append(p.operators, operator{name: p.token.text, Span: p.token.Span, binding: b})
	p.store.Reserve((len(p.operators) + len(p.operands)) * stackEntryBytes)
	p.advance()
}

// reduce applies the waiting operators whose terms fit in an operand of this priority.
func (p *parser) reduce(base, priority int) {
	for top := len(p.operators) - 1; top >= base && int(p.operators[top].priority) <= priority; top-- {
		p.apply(p.operators[top])
		p.operators = p.operators[:top]
	}
}

// apply replaces the operands of op, on top of their stack, with its term.
func (p *parser) apply(op operator) {
	place, arity := op.kind.fixity(), 1
	if place == infix {
		arity = 2
	}
	args, span := p.popFrom(len(p.operands)-arity), op.Span
	if place != prefix {
		p.checkPriority(op, args[0], op.left())
		span.Start = args[0].Start
	}
	if place != postfix {
		p.checkPriority(op, args[arity-1], op.right())
		span.End = args[arity-1].End
	}
	c := p.compound(p.functor(op.name), span, args...)
	p.operands = append(p.operands, operand{term: c, Span: span, priority: int(op.priority)})
}

func (p *parser) checkPriority(op operator, arg operand, limit int) {
	if arg.priority <= limit {
		return
	}
	message := fmt.Sprintf("operator priority clash: as an operand of %s, %s needs parentheses", p.show(op.Span), p.show(arg.Span))
	if op.name == ":-" && op.kind == XFX {
		message = "this clause has a second :- in it: is a full stop missing, or a comma in its place?"
	}
	panic(newPendingError(arg.Start, "operator_clash", message))
}
