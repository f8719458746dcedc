package text

import (
	"errors"
	"iter"
	"strings"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// syntaxOptions say how a term is read. Those that ReadTerm does not read allow only what the reader does anyway.
const syntaxOptions = "variables(Any) singletons(Any) double_quotes(Atom) syntax_errors(error|fail|quiet) var_prefix(false)"

var (
	readTermOptions = library.Options{
		Predicate: "read_term",
		Supported: "variable_names(Any) " + syntaxOptions + " character_escapes(true) back_quotes(codes) dotlists(false) cycles(false) module(user)",
	}
	// termStringOptions are for both directions, so that one list serves a call that may go either way.
	termStringOptions = library.Options{
		Predicate: "term_string",
		Supported: syntaxOptions + " " + strings.Replace(WriteTermOptions.Supported, "variable_names(List)", "variable_names(Any)", 1),
	}
)

func defineTerms(l *machine.Library) {
	l.Define("term_to_atom", 2, func(m *machine.Machine, args []term.Term) bool {
		return termText(m, args[0], args[1], term.Nil, Atom)
	})
	l.Define("term_string", 2, func(m *machine.Machine, args []term.Term) bool {
		return termText(m, args[0], args[1], term.Nil, String)
	})
	l.Define("term_string", 3, func(m *machine.Machine, args []term.Term) bool {
		return termText(m, args[0], args[1], args[2], String)
	})
	l.Define("read_term_from_atom", 3, func(m *machine.Machine, args []term.Term) bool {
		return readText(m, args[0], args[1], readTermOptions.Read(m, args[2]))
	})
}

func termText(m *machine.Machine, t, text, options term.Term, form Form) bool {
	if term.IsVar(text) {
		return m.Unify(text, form.Make(m, WriteTerm(m, t, termStringOptions.Read(m, options), syntax.WriteOptions{Quoted: true})))
	}
	return readText(m, text, t, termStringOptions.Read(m, options))
}

func readText(m *machine.Machine, text, t term.Term, options iter.Seq2[string, term.Term]) bool {
	source := Of(m, text)
	return readTerm(m, t, options, func(how *syntax.Options) (syntax.Clause, error) {
		return syntax.ReadTerm(m.Store, source, how)
	})
}

// ReadTerm unifies t with the term that read returns, obeying the options of read_term/2.
func ReadTerm(m *machine.Machine, t, options term.Term, read func(*syntax.Options) (syntax.Clause, error)) bool {
	return readTerm(m, t, readTermOptions.Read(m, options), read)
}

func readTerm(m *machine.Machine, t term.Term, options iter.Seq2[string, term.Term], read func(*syntax.Options) (syntax.Clause, error)) bool {
	env := library.Env.Of(m)
	how := syntax.Options{Ops: env.Syntax.Ops, DoubleQuotes: env.Syntax.DoubleQuotes}
	onError := "error"
	for name, value := range options {
		switch name {
		case "double_quotes":
			how.DoubleQuotes = quotesOf(m, value)
		case "syntax_errors":
			onError = library.AtomName(m, value)
		}
	}
	clause, err := read(&how)
	if mistake, ok := errors.AsType[*syntax.Error](err); ok {
		if onError == "error" {
			panic(mistake.Thrown(m.Store))
		}
		return false
	}
	if err != nil {
		clause = syntax.Clause{Term: endOfFileName}
	}
	for name, value := range options {
		if answer := describeClause(m, clause, name); answer != nil && !m.Unify(value, answer) {
			return false
		}
	}
	return m.Unify(t, clause.Term)
}

func describeClause(m *machine.Machine, clause syntax.Clause, option string) term.Term {
	var items []term.Term
	switch option {
	case "variables":
		for _, v := range m.Variables(clause.Term) {
			items = append(items, v)
		}
	case "variable_names", "singletons":
		for _, v := range clause.Vars {
			m.Spend(1)
			if option == "variable_names" || v.Uses == 1 && !strings.HasPrefix(v.Name, "__") {
				items = append(items, m.New(term.Equals, Atom.Excerpt(m, v.Name), v.Var))
			}
		}
	default:
		return nil
	}
	return m.List(items...)
}

func quotesOf(m *machine.Machine, value term.Term) syntax.Quotes {
	quotes, ok := library.ParseQuotes(value)
	if !ok {
		panic(m.DomainError("double_quotes", value))
	}
	return quotes
}
