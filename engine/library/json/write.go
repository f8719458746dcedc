package json

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/streams"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// node is a value ready to be laid out.
type node struct {
	// label is the quoted key and its colon, in an object.
	label string
	// text is a whole scalar, or the two brackets of an array or object.
	text     string
	isScalar bool
	children []node
	// width is SWI-Prolog's estimate of the value on one line, which decides where lines break.
	width int
}

type writer struct {
	m *machine.Machine
	*options
	stream *streams.Stream
	// held is the size of the nodes. A term that shares its parts may be far larger written out.
	held int
}

func write(m *machine.Machine, stream *streams.Stream, t term.Term, o *options) {
	w := &writer{m: m, options: o, stream: stream}
	w.layOut(w.node(t, 0), o.indent)
}

func (w *writer) node(t term.Term, depth int) node {
	const nodeBytes = 96
	w.hold(nodeBytes)
	w.m.Spend(6 * term.WorkPerGas)
	t = term.Deref(t)
	if term.IsVar(t) {
		panic(w.m.InstantiationError())
	}
	for i, literal := range w.literals {
		if w.m.Identical(t, literal) {
			return scalar(literalWords[i])
		}
	}
	if pairs, ok := w.members(t); ok {
		return w.object(pairs, descend(w.m, depth))
	}
	if items, ok := w.m.AsList(t); ok {
		return w.array(items, descend(w.m, depth))
	}
	if _, isRational := t.(*term.Rational); isRational {
		t = arith.Eval(w.m.Store, w.m.New(floatName, t))
	}
	_, isText := term.Text(t)
	switch {
	case term.IsNumber(t):
		return scalar(library.Write(w.m, t))
	case isText || w.serializeUnknown:
		return w.quoted(library.Write(w.m, t))
	}
	panic(w.m.TypeError("json_term", t))
}

func (w *writer) hold(bytes int) {
	w.held += bytes
	w.m.Reserve(w.held)
}

func scalar(s string) node { return node{text: s, isScalar: true, width: len(s)} }

func (w *writer) members(t term.Term) (pairs []term.Pair, isObject bool) {
	if dict, ok := term.AsDict(t); ok {
		pairs = make([]term.Pair, 0, dict.Len()+1)
		if w.tagKey != nil && term.IsAtom(dict.Tag()) {
			pairs = append(pairs, term.Pair{Key: w.tagKey, Value: dict.Tag()})
		}
		for i := range dict.Len() {
			pairs = append(pairs, dict.At(i))
		}
		return pairs, true
	}
	args, ok := term.Match(t, objectName, 1)
	if !ok {
		return nil, false
	}
	for _, member := range w.m.Items(args[0]) {
		switch c, ok := member.(*term.Compound); {
		case ok && (c.Is(term.Equals, 2) || c.Is(term.Minus, 2)):
			pairs = append(pairs, term.Pair{Key: c.Args[0], Value: c.Args[1]})
		case ok && len(c.Args) == 1:
			pairs = append(pairs, term.Pair{Key: w.m.NameOf(c.Name), Value: c.Args[0]})
		default:
			panic(w.m.TypeError("pair", member))
		}
	}
	return pairs, true
}

func (w *writer) object(pairs []term.Pair, depth int) node {
	const punctuation = 4
	n := node{text: "{}", children: make([]node, 0, len(pairs))}
	for _, pair := range pairs {
		key := w.quoted(text.Of(w.m, pair.Key))
		child := w.node(pair.Value, depth)
		child.label = key.text + ":"
		n.children = append(n.children, child)
		n.width += key.width + child.width + punctuation
	}
	n.width = max(n.width, len(n.text))
	return n
}

func (w *writer) array(items []term.Term, depth int) node {
	const punctuation = 2
	n := node{text: "[]", children: make([]node, 0, len(items))}
	for _, item := range items {
		child := w.node(item, depth)
		n.children = append(n.children, child)
		n.width += child.width + punctuation
	}
	n.width = max(n.width, len(n.text))
	return n
}

func (w *writer) quoted(s string) node {
	w.hold(len(s))
	w.m.Spend(len(s) / 2)
	out := append(make([]byte, 0, len(s)+2), '"')
	for i := range len(s) {
		switch b := s[i]; {
		case b >= ' ' && b != '"' && b != '\\' && (b != '/' || i == 0 || s[i-1] != '<'):
			out = append(out, b)
		case strings.IndexByte(escaped, b) >= 0:
			out = append(out, '\\', escapeLetters[strings.IndexByte(escaped, b)])
		default:
			w.hold(len(`\u0000`))
			w.m.Spend(term.WorkPerGas)
			out = fmt.Appendf(out, `\u%04x`, b)
		}
	}
	return node{text: string(append(out, '"')), isScalar: true, width: utf8.RuneCountInString(s) + len(`""`)}
}

func (w *writer) put(s string) { w.stream.Write(w.m, s) }

func (w *writer) layOut(n node, indent int) {
	if n.isScalar || w.width == 0 || indent+n.width <= w.width {
		w.onOneLine(n, indent)
		return
	}
	w.open(n, indent)
	for i, child := range n.children {
		if i > 0 {
			w.put(",")
		}
		w.newLine(indent + w.step)
		w.put(child.label)
		w.layOut(child, indent+w.step)
	}
	w.newLine(indent)
	w.put(n.text[1:])
}

func (w *writer) onOneLine(n node, indent int) {
	if n.isScalar {
		w.put(n.text)
		return
	}
	w.open(n, indent)
	for i, child := range n.children {
		if i > 0 {
			w.put(", ")
		}
		w.put(child.label)
		w.onOneLine(child, indent)
	}
	if n.text == "[]" && len(n.children) > 0 {
		w.put(" ")
	}
	w.put(n.text[1:])
}

func (w *writer) open(n node, indent int) {
	if w.stream.Column() > indent {
		w.put(" ")
	}
	w.put(n.text[:1])
}

func (w *writer) newLine(indent int) {
	w.m.Reserve(indent)
	tabs := 0
	if w.tab > 1 {
		tabs = indent / w.tab
		indent %= w.tab
	}
	w.put("\n" + strings.Repeat("\t", tabs) + strings.Repeat(" ", indent))
}
