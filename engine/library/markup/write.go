package markup

import (
	"strings"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/streams"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

type writer struct {
	m       *machine.Machine
	dialect dialect
	out     []byte
	// shortTags allows <a/> in XML, and <a/text/ in SGML.
	layout, shortTags, cleanNamespaces bool
	prefixes                           *prefixes
}

const supportedForWriting = "header(Bool) layout(Bool) indent(Nonneg) net(Bool) cleanns(Bool) nsmap(List) " +
	"doctype(Text) public(Text) system(Text) dtd(html)"

func defineWriting(l *machine.Library) {
	for d, predicate := range []string{sgml: "sgml_write", xml: "xml_write", html: "html_write"} {
		l.Define(predicate, 3, func(m *machine.Machine, args []term.Term) bool {
			stream := streams.Output(m, args[0])
			w := &writer{m: m, dialect: dialect(d), layout: true, shortTags: dialect(d) == xml, cleanNamespaces: true, prefixes: newPrefixes()}
			w.document(args[1], library.Options{Predicate: predicate, Supported: supportedForWriting}, args[2])
			stream.Write(m, string(w.out))
			return true
		})
	}
}

func (w *writer) document(content term.Term, supported library.Options, options term.Term) {
	header := w.dialect == xml
	indent := 0
	var doctype, public, system string
	for name, value := range supported.Read(w.m, options) {
		switch name {
		case "header":
			header = library.Bool(w.m, value) && w.dialect == xml
		case "layout":
			w.layout = library.Bool(w.m, value)
		case "indent":
			indent = library.Int(w.m, value)
		case "net":
			w.shortTags = library.Bool(w.m, value)
		case "cleanns":
			w.cleanNamespaces = library.Bool(w.m, value)
		case "nsmap":
			w.assumePrefixes(value)
		case "doctype":
			doctype = text.Of(w.m, value)
		case "public":
			public = text.Of(w.m, value)
		case "system":
			system = text.Of(w.m, value)
		case "dtd":
			if w.dialect == sgml {
				w.dialect = html
			}
		}
	}
	nodes, isList := w.m.AsList(content)
	if !isList {
		nodes = []term.Term{content}
	}
	if header {
		w.put(`<?xml version="1.0" encoding="UTF-8"?>`, "\n\n")
	}
	w.doctype(nodes, doctype, public, system)
	w.indentBy(indent)
	for _, node := range nodes {
		w.node(node, indent, 1)
	}
}

func (w *writer) doctype(nodes []term.Term, name, public, system string) {
	if name+public+system == "" {
		return
	}
	for _, node := range nodes {
		if args, ok := term.Match(node, ElementName, 3); ok && name == "" {
			_, name = w.splitName(args[0])
		}
	}
	w.put("<!DOCTYPE ", name)
	switch {
	case public != "":
		w.put(` PUBLIC "`, public, `"`)
	case system != "":
		w.put(" SYSTEM")
	case w.dialect != html:
		w.put(" []")
	}
	if system != "" {
		w.put(` "`, system, `"`)
	}
	w.put(">\n\n")
}

func (w *writer) put(pieces ...string) {
	for _, piece := range pieces {
		w.m.Scan(len(piece))
		w.m.Reserve(len(w.out) + len(piece))
		w.out = append(w.out, piece...)
	}
}

func (w *writer) indentBy(columns int) {
	const tabStop = 8
	if w.layout {
		w.m.Reserve(columns)
		w.put(strings.Repeat("\t", columns/tabStop), strings.Repeat(" ", columns%tabStop))
	}
}

func (w *writer) newLine(indent int) {
	w.put("\n")
	w.indentBy(indent)
}

func (w *writer) node(node term.Term, indent, depth int) {
	w.m.Spend(2 * term.WorkPerGas)
	if args, ok := term.Match(node, ElementName, 3); ok {
		w.element(args, indent, depth)
	} else if args, ok := term.Match(node, instructionName, 1); ok {
		w.put("<?", w.unescaped(args[0], "?>"), "?>")
	} else if characters, ok := text.FromAtomic(w.m, node); ok {
		w.put(escaped(w.m, characters, "<>&\r", anyCharacter))
	} else {
		panic(w.m.TypeError("xml_dom", node))
	}
}

// unescaped returns text that has no way to escape the mark that would end it.
func (w *writer) unescaped(node term.Term, end string) string {
	characters := text.Of(w.m, node)
	w.m.Spend(len(characters) / 4)
	if strings.Contains(strings.ToLower(characters), end) {
		panic(w.m.Explain(w.m.DomainError("xml_dom", node), "this text cannot hold "+end))
	}
	return characters
}

func (w *writer) element(args []term.Term, indent, depth int) {
	checkDepth(w.m, depth)
	w.prefixes.enter()
	attributes := w.attributes(args[1])
	tag := w.name(args[0], true)
	w.put("<", tag)
	start := len(w.out)
	w.putAttributes(attributes, indent)
	end := len(w.out)
	w.content(tag, w.m.Items(args[2]), indent, depth)
	w.prefixes.leave()
	// Only now is it known which namespaces the outermost element must declare.
	if depth == 1 && len(w.prefixes.invented) > 0 {
		rest := string(w.out[end:])
		w.out = w.out[:start]
		w.putAttributes(append(w.prefixes.takeInvented(), attributes...), indent)
		w.put(rest)
	}
}

// attributes returns an element's attributes as they will be written, and brings its namespaces into force.
func (w *writer) attributes(list term.Term) (written []writtenAttribute) {
	var kept [][]term.Term
	for _, attribute := range w.m.Items(list) {
		pair, ok := term.Match(attribute, term.Equals, 2)
		if !ok {
			panic(w.m.TypeError("xml_attribute", attribute))
		}
		if prefix, declares := w.prefixDeclaredBy(pair[0]); declares {
			isNew := w.prefixes.declare(prefix, w.value(pair[1]))
			if !isNew && w.cleanNamespaces {
				continue
			}
		}
		kept = append(kept, pair)
	}
	for _, pair := range kept {
		written = append(written, writtenAttribute{name: w.name(pair[0], false), value: w.value(pair[1])})
	}
	return written
}

func (w *writer) value(value term.Term) string {
	items, isList := w.m.AsList(value)
	if !isList {
		items = []term.Term{value}
	}
	words := make([]string, len(items))
	for i, item := range items {
		word, ok := text.FromAtomic(w.m, item)
		if !ok {
			panic(w.m.TypeError("sgml_attribute_value", value))
		}
		w.m.Charge(len(word))
		words[i] = word
	}
	return strings.Join(words, " ")
}

func (w *writer) putAttributes(attributes []writtenAttribute, indent int) {
	const widest, attributeIndent = 60, 4
	width := 0
	for _, attribute := range attributes {
		width += len(attribute.name) + len(attribute.value) + len(` =""`)
	}
	for _, attribute := range attributes {
		if w.layout && width > widest {
			w.newLine(indent + attributeIndent)
		} else {
			w.put(" ")
		}
		w.put(attribute.name, `="`, escaped(w.m, attribute.value, "<&\"\t\r\n", anyCharacter), `"`)
	}
}

// content writes all that follows the attributes.
func (w *writer) content(tag string, nodes []term.Term, indent, depth int) {
	const step = 2
	switch {
	case len(nodes) == 0 && w.dialect == html && htmlRules()[tag].isVoid:
		w.put(">")
		return
	case len(nodes) == 0 && w.dialect == xml && w.shortTags:
		w.put("/>")
		return
	case w.dialect == sgml && w.shortTags && w.putShortContent(nodes):
		return
	case w.dialect == html && (tag == "script" || tag == "style"):
		w.put(">", w.unescaped(w.joined(nodes), "</"+tag))
	case w.layout && w.areOnlyElements(nodes):
		w.put(">")
		for _, node := range nodes {
			if _, isText := term.Text(node); !isText {
				w.newLine(indent + step)
				w.node(node, indent+step, depth+1)
			}
		}
		w.newLine(indent)
	default:
		w.put(">")
		for _, node := range nodes {
			w.node(node, indent, depth+1)
		}
	}
	w.put("</", tag, ">")
}

func (w *writer) joined(nodes []term.Term) term.Term {
	var all strings.Builder
	for _, node := range nodes {
		all.WriteString(w.value(node))
	}
	return term.String(all.String())
}

// putShortContent writes SGML's /text/ in place of an end tag, if the content allows it.
func (w *writer) putShortContent(nodes []term.Term) bool {
	for _, node := range nodes {
		if _, isText := term.Text(node); !isText {
			return false
		}
	}
	characters := text.Of(w.m, w.joined(nodes))
	if strings.Contains(characters, "/") {
		return false
	}
	w.put("/", escaped(w.m, characters, "<>&", anyCharacter), "/")
	return true
}

// areOnlyElements reports whether there are elements, with at most white space between them.
func (w *writer) areOnlyElements(nodes []term.Term) (found bool) {
	for _, node := range nodes {
		characters, isText := term.Text(node)
		_, isElement := term.Match(node, ElementName, 3)
		w.m.Scan(len(characters))
		if !isElement && (!isText || !isBlank(characters)) {
			return false
		}
		found = found || isElement
	}
	return found
}
