package syntax

import (
	"fmt"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/term"
)

// MaxNesting is how deep brackets may nest. Lists and chains of operators may have any length.
const MaxNesting = 10_000

// parser reads one clause at a time. It reports bad text by panicking with a *mistake, which read recovers.
type parser struct {
	lexer
	opts             Options
	fullStopOptional bool
	// rereadBudget is how many bytes recovery from errors may still go back over.
	rereadBudget int

	token    token
	previous Span
	// suspectQuote is the clause's first quoted text that looks as if it ran on by accident.
	suspectQuote Span

	operands  []operand
	operators []operator
	// brackets has the offsets of the brackets that are open.
	brackets []int

	clause   Clause
	varIndex map[string]int
}

type operand struct {
	term term.Term
	Span
	priority int
}

// read returns a Clause without a Term at the end of the text.
func (p *parser) read(opts *Options) (clause Clause, m *pendingError) {
	p.reset(opts)
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *pendingError:
			m = p.resume(cause)
		default:
			panic(cause)
		}
	}()
	p.advance()
	if p.token.kind == tokenEndOfText {
		return Clause{}, nil
	}
	whole := p.expression(inBrackets)
	if p.token.kind != tokenFullStop && (p.token.kind != tokenEndOfText || !p.fullStopOptional) {
		panic(p.unfinished())
	}
	p.clause.Term = whole.term
	p.clause.Span = whole.Span
	return p.clause, nil
}

func (p *parser) reset(opts *Options) {
	p.opts = Options{}
	if opts != nil {
		p.opts = *opts
	}
	p.token = token{Span: Span{Start: p.offset, End: p.offset}}
	p.suspectQuote = Span{}
	p.operands = p.operands[:0]
	p.operators = p.operators[:0]
	p.brackets = p.brackets[:0]
	p.clause = Clause{}
	p.varIndex = nil
	if p.opts.Layout {
		p.clause.Layout = map[*term.Compound]Layout{}
	}
}

func (p *parser) advance() {
	p.previous = p.token.Span
	p.token = p.next()
	switch p.token.kind {
	case tokenMistake:
		p.noteRunOnQuote()
		panic(p.token.mistake)
	case tokenString, tokenQuotedName:
		p.noteRunOnQuote()
	}
}

func (p *parser) peek() token {
	ahead := p.lexer
	return ahead.next()
}

// touches reports whether the current token is this bracket, with no space before it.
func (p *parser) touches(bracket byte) bool {
	return p.token.is(bracket) && p.token.Start == p.previous.End
}

// primary reads a term that has no operator outside brackets.
func (p *parser) primary() operand {
	start := p.token.Start
	value := p.primaryTerm()
	return operand{term: value, Span: Span{Start: start, End: p.previous.End}}
}

func (p *parser) primaryTerm() term.Term {
	first := p.token
	switch first.kind {
	case tokenNumber:
		p.advance()
		return first.number
	case tokenString:
		p.advance()
		return p.quotedText(first, p.opts.DoubleQuotes)
	case tokenBackQuoted:
		p.advance()
		return p.quotedText(first, QuotesCodes)
	case tokenVariable:
		p.advance()
		v := p.variable(first)
		if p.touches('{') {
			return p.dict(operand{term: v, Span: first.Span})
		}
		return v
	case tokenName, tokenQuotedName:
		negative := p.atNegativeNumber()
		p.advance()
		switch {
		case negative:
			return negate(p.primaryTerm())
		case p.touches('('):
			return p.arguments(first.text, first.Start)
		case p.touches('{'):
			return p.dict(operand{term: p.atom(first.text), Span: first.Span})
		}
		return p.atom(first.text)
	}
	switch {
	case first.is('('):
		p.open()
		inner := p.expression(inBrackets)
		p.close(')')
		return inner.term
	case first.is('['):
		return p.list()
	case first.is('{'):
		return p.braces()
	}
	panic(p.missingTerm())
}

func (p *parser) atNegativeNumber() bool {
	return p.token.kind == tokenName && p.token.text == "-" && isDigitAt(p.text, p.token.End, 10)
}

func (p *parser) open() {
	if len(p.brackets) == MaxNesting {
		panic(newPendingError(p.token.Start, "term_too_deep", fmt.Sprintf("brackets are nested more than %d deep", MaxNesting)))
	}
	p.brackets = append(p.brackets, p.token.Start)
	p.advance()
}

func (p *parser) close(bracket byte) {
	if !p.token.is(bracket) {
		panic(p.unfinished())
	}
	p.brackets = p.brackets[:len(p.brackets)-1]
	p.advance()
}

func (p *parser) accept(punctuation byte) bool {
	found := p.token.is(punctuation)
	if found {
		p.advance()
	}
	return found
}

// pushSequence reads terms separated by commas onto the operand stack.
func (p *parser) pushSequence(within context) {
	for more := true; more; more = p.accept(',') {
		item := p.expression(within)
		p.operands = append(p.operands, item)
		p.store.Reserve(len(p.operands) * stackEntryBytes)
	}
}

// popFrom returns the operands from base on. They are valid until the next push.
func (p *parser) popFrom(base int) []operand {
	top := p.operands[base:]
	p.operands = p.operands[:base]
	return top
}

func (p *parser) arguments(name string, start int) term.Term {
	base := len(p.operands)
	p.open()
	if !p.token.is(')') {
		p.pushSequence(inArguments)
	}
	p.close(')')
	return p.compound(p.functor(name), Span{Start: start, End: p.previous.End}, p.popFrom(base)...)
}

func (p *parser) list() term.Term {
	start, base := p.token.Start, len(p.operands)
	p.open()
	if p.token.is(']') {
		p.close(']')
		if p.touches('(') {
			return p.arguments("[]", start)
		}
		return term.Nil
	}
	p.pushSequence(inList)
	rest := operand{term: term.Nil, Span: p.token.Span}
	if p.accept('|') {
		rest = p.expression(inList)
		if p.token.is(',') || p.token.is('|') {
			panic(newPendingError(p.token.Start, "list_rest", "only one term, the rest of the list, may follow |"))
		}
	}
	p.close(']')
	for i, item := range slices.Backward(p.popFrom(base)) {
		span := Span{Start: item.Start, End: p.previous.End}
		if i == 0 {
			span.Start = start
		}
		rest = operand{term: p.compound(term.ConsName, span, item, rest), Span: span}
	}
	return rest.term
}

func (p *parser) braces() term.Term {
	start := p.token.Start
	p.open()
	if p.token.is('}') {
		p.close('}')
		if p.touches('(') {
			return p.arguments("{}", start)
		}
		return p.atom("{}")
	}
	inner := p.expression(inBrackets)
	p.close('}')
	return p.compound(term.Curly, Span{Start: start, End: p.previous.End}, inner)
}

func (p *parser) compound(name term.Atom, span Span, args ...operand) *term.Compound {
	c := p.store.Alloc(name, len(args))
	for i := range args {
		c.Args[i] = args[i].term
	}
	p.store.Charge(0)
	p.recordLayout(c, span, args)
	return c
}

func (p *parser) recordLayout(c *term.Compound, span Span, args []operand) {
	if !p.opts.Layout {
		return
	}
	spans := make([]Span, len(args))
	for i := range args {
		spans[i] = args[i].Span
	}
	p.clause.Layout[c] = Layout{Span: span, Args: spans}
}

// atom copies the name, as functor and quotedText do: a slice of the text would keep all of it alive.
func (p *parser) atom(name string) term.Term {
	if p.opts.ProgramText {
		return term.SourceAtom(strings.Clone(name))
	}
	return p.store.ParsedAtom(strings.Clone(name))
}

func (p *parser) functor(name string) term.Atom {
	if p.opts.ProgramText {
		return term.Intern(strings.Clone(name))
	}
	return p.store.Functor(strings.Clone(name))
}

func (p *parser) quotedText(t token, as Quotes) term.Term {
	switch as {
	case QuotesString:
		return p.store.String(strings.Clone(t.text))
	case QuotesAtom:
		return p.atom(t.text)
	}
	list := operand{term: term.Nil, Span: t.Span}
	p.store.Reserve(len(t.text) * stackEntryBytes)
	for _, r := range slices.Backward([]rune(t.text)) {
		item := operand{term: term.Integer(r), Span: t.Span}
		if as == QuotesChars {
			item.term = p.atom(string(r))
		}
		list.term = p.compound(term.ConsName, t.Span, item, list)
	}
	return list.term
}

func (p *parser) variable(t token) *term.Var {
	if t.text == "_" {
		return p.store.NewVar()
	}
	i, known := p.varIndex[t.text]
	if !known {
		if p.varIndex == nil {
			p.varIndex = map[string]int{}
		}
		i = len(p.clause.Vars)
		p.varIndex[t.text] = i
		p.store.Charge(len(t.text))
		p.clause.Vars = append(p.clause.Vars, NamedVar{Name: strings.Clone(t.text), Var: p.store.NewVar(), First: t.Span})
	}
	p.clause.Vars[i].Uses++
	return p.clause.Vars[i].Var
}
