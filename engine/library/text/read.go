package text

import (
	"errors"
	"strings"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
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
		return readText(m, args[0], args[1], args[2])
	})
}

func termText(m *machine.Machine, t, text, options term.Term, form Form) bool {
	if term.IsVar(text) {
		return m.Unify(text, form.Make(m, WriteTerm(m, t, options, syntax.WriteOptions{Quoted: true})))
	}
	return readText(m, text, t, options)
}

func readText(m *machine.Machine, text, t, options term.Term) bool {
	source := Of(m, text)
	return ReadTerm(m, t, options, func(how *syntax.Options) (syntax.Clause, error) {
		return syntax.ReadTerm(m.Store, source, how)
	})
}

// ReadTerm unifies t with the term that read returns, obeying the options of read_term/2.
func ReadTerm(m *machine.Machine, t, options term.Term, read func(*syntax.Options) (syntax.Clause, error)) bool {
	env := library.Env.Of(m)
	how := syntax.Options{Ops: env.Syntax.Ops, DoubleQuotes: env.Syntax.DoubleQuotes}
	onError := "error"
	for name, value := range Options(m, options) {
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
	for name, value := range Options(m, options) {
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
