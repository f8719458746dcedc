package syntax

import (
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/engine/term"
)

// WriteOptions are the options of write_term/2.
type WriteOptions struct {
	// Ops is nil for the default table.
	Ops                           *Ops
	Quoted, IgnoreOps, NumberVars bool
	// MaxDepth, unless 0, puts ... for what lies deeper or further along a list.
	MaxDepth int
	// Priority is that of the context; 0 means 1200.
	Priority int
	// SpacingNextArgument puts a space after each comma.
	SpacingNextArgument bool
	// UnicodeEscapes writes \u001B for \x1B\. It is how write_term/2 and print/1 quote, but not writeq/1.
	UnicodeEscapes bool
	// NoLists writes [a] as '[|]'(a,[]), and DotLists as .(a,[]).
	NoLists, DotLists bool
	// FullStop ends the term with a full stop, after a space if it needs one.
	FullStop bool
	// NewLine asks the caller of Write for a line break after the term.
	NewLine bool
	// Indent is the column at which PortrayClause and PrintTerm start their lines.
	Indent        int
	VariableNames map[*term.Var]string

	// canonical writes {a} as {}(a), and quotes atoms with characters beyond Latin-1.
	canonical bool
}

// Write returns the text of a term. It throws for a cyclic term, unless MaxDepth cuts it short.
func Write(store *term.Store, t term.Term, opts WriteOptions) string {
	t = term.Deref(t)
	if text, ok := plainText(t, opts.Quoted); ok && !opts.FullStop && !opts.canonical {
		store.Charge(len(text))
		return text
	}
	if opts.Priority == 0 {
		opts.Priority = MaxPriority
	}
	w := writer{output: output{store: store}, opts: opts}
	w.write(slot{term: t, priority: opts.Priority, level: 1}, 0)
	if opts.FullStop {
		w.token(".")
	}
	return string(w.text)
}

// WriteCanonical returns the text that write_canonical/1 prints: without
// operators, and with variables named A, B and so on, or _ if they occur once.
func WriteCanonical(store *term.Store, t term.Term) string {
	return Write(store, t, WriteOptions{
		Quoted:        true,
		IgnoreOps:     true,
		canonical:     true,
		VariableNames: nameVariables(store, t, nil),
	})
}

// plainText returns the text of the commonest terms without a buffer.
func plainText(t term.Term, quoted bool) (string, bool) {
	switch t := t.(type) {
	case term.Integer:
		return strconv.FormatInt(int64(t), 10), true
	case term.String:
		return string(t), !quoted
	}
	name, ok := term.AtomText(t)
	return name, ok && (!quoted || !needsQuotes(name))
}

type writer struct {
	output
	opts WriteOptions
	// closers has the brackets to close once the last argument that is being written ends.
	closers []byte
	// stopAfter, unless 0, is a length past which the rest of the text is not wanted.
	stopAfter int
}

// slot is a term and the place where it is written.
type slot struct {
	term     term.Term
	priority int
	// level is what MaxDepth limits.
	level     int
	isOperand bool
}

func (s slot) argument(t term.Term) slot {
	return slot{term: t, priority: argumentPriority, level: s.level + 1, isOperand: false}
}

func (s slot) operand(t term.Term, priority int) slot {
	return slot{term: t, priority: priority, level: s.level + 1, isOperand: true}
}

var numberedVarName = term.Intern("$VAR")

// write loops over last arguments, so that only the others use the Go stack.
func (w *writer) write(s slot, depth int) {
	var spine term.Spine
	base := len(w.closers)
	for s.term != nil && !w.stopped() {
		if w.tooDeep(s.level) {
			w.token("...")
			break
		}
		s.term = term.Deref(s.term)
		c, ok := s.term.(*term.Compound)
		if !ok {
			w.atomic(s)
			break
		}
		w.follow(&spine, c)
		s = w.compound(c, s, depth)
	}
	for len(w.closers) > base {
		last := len(w.closers) - 1
		w.raw(string(w.closers[last:]))
		w.closers = w.closers[:last]
	}
}

func (w *writer) stopped() bool { return w.stopAfter > 0 && len(w.text) > w.stopAfter }

func (w *writer) tooDeep(level int) bool { return w.opts.MaxDepth > 0 && level > w.opts.MaxDepth }

func (w *writer) follow(spine *term.Spine, c *term.Compound) {
	if w.opts.MaxDepth <= 0 {
		w.store.Follow(spine, c)
	}
}

func (w *writer) atomic(s slot) {
	switch t := s.term.(type) {
	case *term.Var:
		name, ok := w.opts.VariableNames[t]
		if !ok {
			name = t.Name()
			w.store.HasWrittenVariable = true
		}
		w.token(name)
	case term.Atom, term.UninternedAtom:
		name, _ := term.AtomText(t)
		if s.isOperand && w.opts.Ops.IsOp(name) {
			w.open("(", ')')
		}
		w.atom(name)
	case term.EmptyList:
		w.token("[]")
	case term.String:
		if w.opts.Quoted {
			w.quotedToken(string(t), '"', w.opts.UnicodeEscapes)
		} else {
			w.raw(string(t))
		}
	case term.Integer:
		w.token(strconv.FormatInt(int64(t), 10))
	case term.Float:
		w.token(FormatFloat(float64(t)))
	case *term.BigInt:
		w.token(w.digits(t.Int))
	case *term.Rational:
		w.token(w.digits(t.Rat.Num()) + "r" + w.digits(t.Rat.Denom()))
	case term.Object:
		w.token(t.Identity().String())
	}
}

// digits pays first, since the conversion takes about words^1.5 steps.
func (w *writer) digits(n *big.Int) string {
	words := n.BitLen()/64 + 1
	w.store.Reserve(n.BitLen() / 3)
	w.store.Spend(words << (bits.Len(uint(words)) / 2))
	return n.String()
}

func (w *writer) atom(name string) (spaced bool) {
	if w.opts.Quoted && needsQuotes(name) || w.opts.canonical && strings.ContainsFunc(name, isBeyondLatin1) {
		return w.quotedToken(name, '\'', w.opts.UnicodeEscapes)
	}
	return w.token(name)
}

func (w *writer) open(bracket string, closer byte) {
	w.token(bracket)
	w.closers = append(w.closers, closer)
}

func (w *writer) comma() {
	w.raw(",")
	if w.opts.SpacingNextArgument {
		w.raw(" ")
	}
}

// compound writes c up to its last argument, which it returns. That has no term if nothing is left to write.
func (w *writer) compound(c *term.Compound, s slot, depth int) slot {
	switch {
	case c.Name == term.DictName && len(c.Args)%2 == 1:
		return w.dict(term.Dict{Compound: c}, s, depth)
	case c.Is(term.ConsName, 2) && !w.opts.NoLists && !w.opts.DotLists:
		return w.list(c, s, depth)
	case c.Is(term.Curly, 1) && !w.opts.canonical:
		w.open("{", '}')
		return slot{term: c.Args[0], priority: MaxPriority, level: s.level + 1}
	case c.Is(numberedVarName, 1) && w.opts.NumberVars:
		if name, ok := numberedVar(term.Deref(c.Args[0])); ok {
			w.token(name)
			return slot{}
		}
	}
	name := functorText(c)
	if op := w.operatorOf(name, len(c.Args)); op.defined() {
		return w.operation(c, operator{name: name, binding: op}, s, depth)
	}
	if c.Is(term.ConsName, 2) && w.opts.DotLists {
		w.token(".")
	} else {
		w.atom(name)
	}
	w.raw("(")
	w.closers = append(w.closers, ')')
	if len(c.Args) == 0 {
		return slot{}
	}
	last := len(c.Args) - 1
	for i := 0; i < last && !w.stopped(); i++ {
		w.write(s.argument(c.Args[i]), w.store.Descend(depth))
		w.comma()
	}
	return s.argument(c.Args[last])
}

func functorText(c *term.Compound) string {
	if c.Name == term.DictName {
		return "dict"
	}
	return term.Spelling(c.Name)
}

// operatorOf returns the operator, if any, with which a compound is written.
func (w *writer) operatorOf(name string, arity int) binding {
	if w.opts.IgnoreOps || arity == 0 || arity > 2 {
		return binding{}
	}
	switch as := w.opts.Ops.table()[name]; {
	case arity == 2:
		return as[infix]
	case as[prefix].defined():
		return as[prefix]
	default:
		return as[postfix]
	}
}

func (w *writer) operation(c *term.Compound, op operator, s slot, depth int) slot {
	if int(op.priority) > s.priority {
		w.open("(", ')')
	}
	if op.kind.fixity() == prefix {
		w.atom(op.name)
		w.hazard = afterPrefixOp
		if c.Name == term.Minus {
			w.hazard = afterMinus
		}
		return s.operand(c.Args[0], op.right())
	}
	w.write(s.operand(c.Args[0], op.left()), w.store.Descend(depth))
	if op.kind.fixity() == postfix {
		w.atom(op.name)
		return slot{}
	}
	switch op.name {
	case ",":
		w.comma()
	case "|":
		w.raw("|")
		if w.opts.SpacingNextArgument {
			w.raw(" ")
		}
	case ".":
		w.token(".")
	default:
		if w.atom(op.name) {
			w.raw(" ")
		}
	}
	return s.operand(c.Args[1], op.right())
}

func (w *writer) list(cell *term.Compound, s slot, depth int) slot {
	var spine term.Spine
	w.open("[", ']')
	for !w.stopped() {
		w.follow(&spine, cell)
		w.write(s.argument(cell.Args[0]), w.store.Descend(depth))
		s.level++
		rest := term.Deref(cell.Args[1])
		if rest == term.Nil {
			break
		}
		next, ok := rest.(*term.Compound)
		if !ok || !next.Is(term.ConsName, 2) || w.tooDeep(s.level+1) {
			w.raw("|")
			return s.argument(rest)
		}
		w.comma()
		cell = next
	}
	return slot{}
}

func (w *writer) dict(d term.Dict, s slot, depth int) slot {
	w.write(s.argument(d.Tag()), w.store.Descend(depth))
	w.raw("{")
	w.closers = append(w.closers, '}')
	for i := 0; i < d.Len() && !w.stopped(); i++ {
		entry := d.At(i)
		w.write(s.argument(entry.Key), w.store.Descend(depth))
		w.token(":")
		w.hazard = afterKey
		if i == d.Len()-1 {
			return s.argument(entry.Value)
		}
		w.write(s.argument(entry.Value), w.store.Descend(depth))
		w.comma()
	}
	return slot{}
}
