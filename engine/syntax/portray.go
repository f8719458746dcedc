package syntax

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/term"
)

const (
	bodyIndent  = 4
	rightMargin = 80
)

// PortrayClause returns a clause laid out as portray_clause/1 prints it, with its full stop and line break.
func PortrayClause(store *term.Store, t term.Term, ops *Ops) string {
	p := portrayer{writer: writer{output: output{store: store}, opts: WriteOptions{
		Ops:                 ops,
		Quoted:              true,
		UnicodeEscapes:      true,
		NumberVars:          true,
		SpacingNextArgument: true,
		VariableNames:       nameVariables(store, t),
	}}}
	p.clause(t)
	p.token(".")
	p.raw("\n")
	return string(p.text)
}

// portrayer needs no guard against cycles, since nameVariables has walked the whole term.
type portrayer struct{ writer }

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

func (p *portrayer) clause(t term.Term) {
	switch name, args := shape(t); {
	case len(args) == 2 && name == ":-" && term.Deref(args[1]) == term.True:
		p.inline(args[0], MaxPriority, 0)
	case len(args) == 2 && (name == ":-" || name == "-->" || name == "=>"):
		p.inline(args[0], MaxPriority-1, 0)
		p.raw(" " + name)
		p.newLine(bodyIndent)
		p.body(args[1], bodyIndent, 0)
	case len(args) == 1 && (name == ":-" || name == "?-"):
		p.raw(name + " ")
		p.body(args[0], len(":- "), 0)
	default:
		if name, _ := construct(t); name != "" {
			p.body(t, 0, 0)
		} else {
			p.inline(t, argumentPriority, 0)
		}
	}
}

func (p *portrayer) inline(t term.Term, priority, depth int) {
	p.write(slot{term: t, priority: priority}, depth)
}

func (p *portrayer) newLine(indent int) { p.raw("\n" + strings.Repeat(" ", indent)) }

func (p *portrayer) column() int {
	line := p.text[bytes.LastIndexByte(p.text, '\n')+1:]
	p.store.Scan(len(line))
	return utf8.RuneCount(line)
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
	p.atom(name)
	p.raw("(")
	indent := p.column()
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
	case p.operatorOf(functorText(c), len(c.Args)).defined():
		p.inline(t, argumentPriority, depth)
	default:
		p.argumentLines(functorText(c), c.Args, func(i, _ int) { p.wrapped(c.Args[i], depth) })
	}
}

func (p *portrayer) fits(t term.Term) bool {
	trial := writer{output: output{store: p.store}, opts: p.opts, stopAfter: rightMargin * utf8.UTFMax}
	trial.write(slot{term: t, priority: argumentPriority}, 0)
	return p.column()+utf8.RuneCount(trial.text) < rightMargin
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
