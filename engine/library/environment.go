package library

import (
	"slices"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// Environment is what the parts of the library share in one run.
type Environment struct {
	// Syntax is how the run reads and writes terms. Its Ops may be shared with other runs: change them through OwnOps.
	Syntax syntax.Options
	// Modules lists the libraries that the skill loads, such as clpq, in order.
	Modules []string
	// ModuleOps holds the operators of the modules other than user. They never change.
	ModuleOps map[term.Atom]*syntax.Ops
	// Print takes what the skill writes to user_output, or to user_error.
	Print func(text string, isError bool)

	ownsOps bool
}

// Env gives a builtin its run's Environment.
var Env = &machine.Local[*Environment]{New: func(*machine.Machine) *Environment {
	return &Environment{Print: func(string, bool) {}}
}}

// Count implements term.Holder.
func (*Environment) Count(*term.Census) {}

// OwnOps returns an operator table that this run may change.
func (e *Environment) OwnOps() *syntax.Ops {
	if !e.ownsOps {
		e.Syntax.Ops = e.Syntax.Ops.Clone()
		e.ownsOps = true
	}
	return e.Syntax.Ops
}

// Write returns a term as write/1 prints it.
func Write(m *machine.Machine, t term.Term) string {
	if text, ok := term.Text(t); ok {
		return text
	}
	return syntax.Write(m.Store, t, syntax.WriteOptions{Ops: Env.Of(m).Syntax.Ops, NumberVars: true})
}

// WriteQuoted returns a term as writeq/1 prints it.
func WriteQuoted(m *machine.Machine, t term.Term) string {
	return syntax.Write(m.Store, t, syntax.WriteOptions{Ops: Env.Of(m).Syntax.Ops, NumberVars: true, Quoted: true})
}

var quoteNames = []string{syntax.QuotesString: "string", syntax.QuotesCodes: "codes", syntax.QuotesChars: "chars", syntax.QuotesAtom: "atom"}

// ParseQuotes reads a value of the flag double_quotes.
func ParseQuotes(value term.Term) (syntax.Quotes, bool) {
	name, _ := term.AtomText(term.Deref(value))
	at := slices.Index(quoteNames, name)
	return syntax.Quotes(at), at >= 0
}

// QuotesName returns the value of the flag double_quotes.
func (e *Environment) QuotesName() string { return quoteNames[e.Syntax.DoubleQuotes] }
