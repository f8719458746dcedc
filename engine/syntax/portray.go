package syntax

import (
	"bytes"
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/term"
)

const (
	bodyIndent  = 4
	rightMargin = 80
)

// ClauseStyle returns the options with which portray_clause/1 writes.
func ClauseStyle() WriteOptions {
	return WriteOptions{Quoted: true, UnicodeEscapes: true, NumberVars: true, SpacingNextArgument: true}
}

// PortrayClause returns a clause laid out as portray_clause/1 prints it, with its full stop and line break.
func PortrayClause(store *term.Store, t term.Term, opts WriteOptions) string {
	p := newPortrayer(store, t, opts, Page{RightMargin: rightMargin})
	p.spaces(opts.Indent)
	p.clause(t, opts.Indent)
	p.token(".")
	p.raw("\n")
	return string(p.text)
}

// portrayer needs no guard against cycles, since nameVariables has walked the whole term.
type portrayer struct {
	writer
	page Page
}

// Page says where the lines of a term break, and how they are indented.
type Page struct {
	// Column is where the first line starts.
	Column      int
	RightMargin int
	// TabWidth, unless 0, is how many spaces of indentation become a tab.
	TabWidth int
	// ArgumentIndent, unless 0, puts each argument this far in from its functor, and not after the bracket.
	ArgumentIndent int
	// BreaksOperands lets a term with an infix operator take several lines.
	BreaksOperands bool
}

func newPortrayer(store *term.Store, t term.Term, opts WriteOptions, page Page) *portrayer {
	opts.VariableNames = nameVariables(store, t, opts.VariableNames)
	return &portrayer{writer: writer{output: output{store: store}, opts: opts}, page: page}
}

// PrintTerm returns a term laid out as print_term/2 prints it.
func PrintTerm(store *term.Store, t term.Term, opts WriteOptions, page Page) string {
	p := newPortrayer(store, t, opts, page)
	if p.fits(t) {
		p.inline(t, cmp.Or(opts.Priority, MaxPriority), 0)
	} else {
		p.wrapped(t, 0)
	}
	if opts.FullStop {
		p.token(".")
	}
	return string(p.text)
}

// shape returns the name and arguments of t if it is a compound.
func shape(t term.Term) (string, []term.Term) {
	if c, ok := term.Deref(t).(*term.Compound); ok {
		return functorText(c), c.Args
	}
	return "", nil
}

// construct returns the name and arguments of t if it is a control construct.
func construct(t term.Term) (string, []term.Term) {
	switch name, args := shape(t); name {
	case ",", ";", "->", "*->":
		if len(args) == 2 {
			return name, args
		}
	case `\+`, "{}":
		if len(args) == 1 {
			return name, args
		}
	}
	return "", nil
}

func (p *portrayer) clause(t term.Term, indent int) {
	switch name, args := shape(t); {
	case len(args) == 2 && name == ":-" && term.Deref(args[1]) == term.True:
		p.inline(args[0], MaxPriority, 0)
	case len(args) == 2 && (name == ":-" || name == "-->" || name == "=>"):
		p.inline(args[0], MaxPriority-1, 0)
		p.raw(" " + name)
		p.newLine(indent + bodyIndent)
		p.body(args[1], indent+bodyIndent, 0)
	case len(args) == 1 && (name == ":-" || name == "?-"):
		p.raw(name + " ")
		p.body(args[0], indent+len(":- "), 0)
	default:
		if name, _ := construct(t); name != "" {
			p.body(t, indent, 0)
		} else {
			p.inline(t, argumentPriority, 0)
		}
	}
}

func (p *portrayer) inline(t term.Term, priority, depth int) {
	p.write(slot{term: t, priority: priority}, depth)
}

func (p *portrayer) newLine(indent int) {
	p.store.Reserve(indent)
	p.raw("\n")
	if p.page.TabWidth > 0 {
		p.raw(strings.Repeat("\t", indent/p.page.TabWidth))
		indent %= p.page.TabWidth
	}
	p.spaces(indent)
}

func (p *portrayer) spaces(count int) {
	p.store.Reserve(count)
	p.raw(strings.Repeat(" ", count))
}

func (p *portrayer) column() int {
	start := bytes.LastIndexByte(p.text, '\n') + 1
	line := p.text[start:]
	p.store.Scan(len(line))
	if start == 0 {
		return p.page.Column + utf8.RuneCount(line)
	}
	if p.page.TabWidth == 0 {
		return utf8.RuneCount(line)
	}
	rest := bytes.TrimLeft(line, "\t")
	return (len(line)-len(rest))*p.page.TabWidth + utf8.RuneCount(rest)
}

// body writes goals one to a line, the first where the text now ends.
func (p *portrayer) body(t term.Term, indent, depth int) {
	depth = p.store.Descend(depth)
	name, args := construct(t)
	for ; name == ","; name, args = construct(t) {
		p.body(args[0], indent, depth)
		p.raw(",")
		p.newLine(indent)
		t = args[1]
	}
	switch name {
	case "":
		p.goal(t, depth)
	case `\+`:
		p.raw(`\+ `)
		p.goalArgument(args[0], indent+len(`\+ `), depth)
	case "{}":
		p.block("{ ", args[0], "}", indent, depth)
	default:
		p.raw("(   ")
		p.branches(t, indent, depth)
		p.newLine(indent)
		p.raw(")")
	}
}

func (p *portrayer) block(opener string, goals term.Term, closer string, indent, depth int) {
	p.raw(opener)
	p.body(goals, indent+len(opener), depth)
	p.newLine(indent)
	p.raw(closer)
}

// goalArgument writes a body in a place where a conjunction needs parentheses.
func (p *portrayer) goalArgument(t term.Term, indent, depth int) {
	if name, _ := construct(t); name == "," {
		p.block("( ", t, ")", indent, depth)
	} else {
		p.body(t, indent, depth)
	}
}

func (p *portrayer) branches(t term.Term, indent, depth int) {
	name, args := construct(t)
	for ; name == ";"; name, args = construct(t) {
		p.branch(args[0], indent, depth)
		p.connective(name, indent)
		t = args[1]
	}
	p.branch(t, indent, depth)
}

func (p *portrayer) branch(t term.Term, indent, depth int) {
	if name, args := construct(t); name == "->" || name == "*->" {
		p.body(args[0], indent+bodyIndent, depth)
		p.connective(name, indent)
		t = args[1]
	}
	p.body(t, indent+bodyIndent, depth)
}

func (p *portrayer) connective(name string, indent int) {
	p.newLine(indent)
	p.raw(name + strings.Repeat(" ", bodyIndent-len(name)))
}

// goalArguments marks with 0 the arguments of a built-in predicate that are goals.
func goalArguments(name string, arity int) string {
	var marks string
	switch name {
	case "call", "once", "ignore", "not", "forall", "call_cleanup", "setup_call_cleanup":
		marks = "000"
	case "findall", "bagof", "setof", "aggregate_all", "freeze", "when", "with_output_to", "limit":
		marks = "?0??"
	case "catch":
		marks = "0?0"
	}
	if arity > len(marks) {
		return ""
	}
	return marks[:arity]
}

func (p *portrayer) goal(t term.Term, depth int) {
	name, args := shape(t)
	marks, hasControl := goalArguments(name, len(args)), false
	for i, mark := range marks {
		inner, _ := construct(args[i])
		hasControl = hasControl || mark == '0' && inner != "" && inner != `\+`
	}
	if !hasControl {
		p.wrapped(t, depth)
		return
	}
	p.argumentLines(name, args, func(i, indent int) {
		if marks[i] == '0' {
			p.goalArgument(args[i], indent, depth)
		} else {
			p.wrapped(args[i], depth)
		}
	})
}

func (p *portrayer) argumentLines(name string, args []term.Term, argument func(i, indent int)) {
	start := p.column()
	p.atom(name)
	p.raw("(")
	indent := p.column()
	if p.page.ArgumentIndent > 0 {
		indent = start + p.page.ArgumentIndent
		p.newLine(indent)
	}
	for i := range args {
		if i > 0 {
			p.raw(",")
			p.newLine(indent)
		}
		argument(i, indent)
	}
	p.raw(")")
}

// wrapped writes a term on one line if it fits, and otherwise with an argument or item on each.
func (p *portrayer) wrapped(t term.Term, depth int) {
	depth = p.store.Descend(depth)
	c, ok := term.Deref(t).(*term.Compound)
	switch {
	case !ok || c.Name == term.Curly || c.Name == numberedVarName || p.fits(c):
		p.inline(t, argumentPriority, depth)
	case c.Name == term.DictName && len(c.Args)%2 == 1:
		p.entryLines(term.Dict{Compound: c}, depth)
	case c.Is(term.ConsName, 2):
		p.itemLines(c, depth)
	case p.page.BreaksOperands && p.isPair(c):
		p.inline(c.Args[0], 0, depth)
		p.raw(" " + functorText(c) + " ")
		p.wrapped(c.Args[1], depth)
	case p.operatorOf(functorText(c), len(c.Args)).defined():
		p.inline(t, argumentPriority, depth)
	default:
		p.argumentLines(functorText(c), c.Args, func(i, _ int) { p.wrapped(c.Args[i], depth) })
	}
}

// isPair reports whether c is Key-Value or the like, with a value that needs no parentheses.
func (p *portrayer) isPair(c *term.Compound) bool {
	if p.opts.IgnoreOps || !c.Is(term.Minus, 2) && !c.Is(term.Equals, 2) && !c.Is(term.Colon, 2) {
		return false
	}
	name, args := shape(c.Args[1])
	return p.operatorOf(functorText(c), 2).defined() && !p.operatorOf(name, len(args)).defined()
}

func (p *portrayer) fits(t term.Term) bool {
	trial := writer{output: output{store: p.store}, opts: p.opts, stopAfter: p.page.RightMargin * utf8.UTFMax}
	trial.write(slot{term: t, priority: argumentPriority}, 0)
	return p.column()+utf8.RuneCount(trial.text) < p.page.RightMargin
}

func (p *portrayer) itemLines(list term.Term, depth int) {
	indent, first := p.column(), true
	p.raw("[ ")
	rest := p.store.EachItem(list, func(item term.Term) bool {
		if !first {
			p.raw(",")
			p.newLine(indent + len("[ "))
		}
		first = false
		p.wrapped(item, depth)
		return true
	})
	if rest != term.Nil {
		p.newLine(indent)
		p.raw("| ")
		p.wrapped(rest, depth)
	}
	p.newLine(indent)
	p.raw("]")
}

func (p *portrayer) entryLines(d term.Dict, depth int) {
	p.inline(d.Tag(), argumentPriority, depth)
	indent := p.column()
	p.raw("{ ")
	for i := range d.Len() {
		if i > 0 {
			p.raw(",")
			p.newLine(indent + len("{ "))
		}
		p.inline(d.At(i).Key, argumentPriority, depth)
		p.token(":")
		p.wrapped(d.At(i).Value, depth)
	}
	p.newLine(indent)
	p.raw("}")
}
