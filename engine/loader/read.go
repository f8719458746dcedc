package loader

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/durableclause/durableclause/engine/iso"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

// maxSyntaxErrors is how many are reported for one file; past it, the file is probably not DML at all.
const maxSyntaxErrors = 20

var (
	queryName       = term.Intern("?-")
	singleSidedName = term.Intern("=>")
	subsumesName    = term.Intern("subsumes_term")
	endOfFileName   = term.Intern("end_of_file")
)

func (l *loader) readText(name string) (string, error) {
	text, err := l.open(name)
	l.bytes += len(text)
	if l.bytes > MaxSourceBytes {
		return "", fmt.Errorf("a skill and the files it consults or links may hold at most %d MiB", MaxSourceBytes>>20)
	}
	return text, err
}

func (l *loader) read(name string) error {
	text, err := l.readText(name)
	if err != nil {
		return err
	}
	file := &File{Source: syntax.NewSource(name, text)}
	l.Files = append(l.Files, file)
	reader := syntax.NewReader(l.store, file.Source, &l.Syntax)
	var singleSided singleSidedRules
	for mistakes := 0; mistakes < maxSyntaxErrors; {
		start := reader.Offset()
		written, err := reader.Next()
		if errors.Is(err, io.EOF) || written.Term == endOfFileName {
			break
		}
		if mistake, ok := errors.AsType[*syntax.Error](err); ok {
			l.reportSyntax(mistake)
			l.Unread = append(l.Unread, strings.Split(strings.TrimSpace(file.Source.Text[start:reader.Offset()]), "\n")...)
			mistakes++
			continue
		}
		clause := &Clause{Written: written, File: file}
		if l.attempt(clause, func() { l.classify(clause, &singleSided) }) {
			file.Clauses = append(file.Clauses, clause)
		}
	}
	file.Clauses = append(file.Clauses, singleSided.noMatchClauses(l.store)...)
	return nil
}

func (l *loader) reportSyntax(mistake *syntax.Error) {
	_, excerpt, _ := strings.Cut(mistake.Error(), "\n")
	var fix string
	if _, loaded := l.Syntax.Ops.Infix("#="); !loaded && looksLikeConstraint(mistake.SourceLine) {
		fix = "for constraints, put :- use_module(library(clpfd)). before them"
	}
	l.Problems = append(l.Problems, Problem{
		File:     mistake.File,
		Line:     mistake.Line,
		Column:   mistake.Column,
		Severity: Error,
		Message:  "syntax error: " + mistake.Message,
		Fix:      fix,
		Excerpt:  excerpt,
	})
}

func looksLikeConstraint(line string) bool {
	for _, operator := range []string{"#=", `#\=`, "#<", "#>", " ins "} {
		if strings.Contains(line, operator) {
			return true
		}
	}
	return false
}

// classify finds the clause's head and body, and notes what it defines or consults.
func (l *loader) classify(clause *Clause, singleSided *singleSidedRules) {
	t := clause.Written.Term
	if c, ok := t.(*term.Compound); ok && (c.Is(term.Neck, 1) || c.Is(queryName, 1)) {
		l.directive(clause, c.Args[0])
		return
	}
	if rule, ok := term.Match(t, singleSidedName, 2); ok {
		t = singleSided.translate(l.store, clause, rule[0], rule[1])
	}
	clause.Head, clause.Body = machine.SplitClause(iso.ExpandGrammar(l.store, t))
	clause.Head = machine.WithoutModule(clause.Head)
	if term.IsVar(clause.Head) {
		panic(l.store.Explain(l.store.InstantiationError(), "a clause cannot start with a variable; a name starts with a lower-case letter"))
	}
	key, _ := machine.Callable(l.store, clause.Head)
	switch {
	case l.defineTool(clause, key):
	case key == machine.Key{Name: term.Comma, Arity: 2}:
		l.report(clause, clause.Written.Span, Error, "a clause cannot start with several goals; is there a full stop where a comma belongs, just before?")
		clause.Body = nil
	case l.library.Reserved(key):
		l.report(clause, clause.Written.Span, Error, fmt.Sprintf("%s is built in and cannot be redefined; choose another name", key))
		clause.Body = nil
	default:
		l.Defined[key] = true
	}
	l.findConsults(clause)
}

// singleSidedRules translates Head => Body (single-sided unification), and remembers the predicates that need a
// last clause which throws.
type singleSidedRules struct {
	keys  []machine.Key
	first map[machine.Key]*Clause
}

func (r *singleSidedRules) translate(s *term.Store, clause *Clause, head, body term.Term) term.Term {
	body = s.New(term.Comma, term.Atom('!'), body)
	if guarded, ok := term.Match(head, term.Comma, 2); ok {
		head = guarded[0]
		body = s.New(term.Comma, guarded[1], body)
	}
	key, _ := machine.Callable(s, head)
	if r.first[key] == nil {
		if r.first == nil {
			r.first = map[machine.Key]*Clause{}
		}
		r.first[key] = clause
		r.keys = append(r.keys, key)
	}
	call := MostGeneral(s, key)
	match := s.New(term.Comma, s.New(subsumesName, head, call), s.New(term.Comma, s.New(term.Equals, head, call), body))
	return s.New(term.Neck, call, match)
}

var noMatchingRuleName = term.Intern("$no_matching_rule")

func (r *singleSidedRules) noMatchClauses(s *term.Store) (clauses []*Clause) {
	for _, key := range r.keys {
		call, first := MostGeneral(s, key), r.first[key]
		clauses = append(clauses, &Clause{
			Written: syntax.Clause{Term: call, Span: first.Written.Span, Layout: first.Written.Layout},
			File:    first.File,
			Head:    call,
			Body:    s.New(noMatchingRuleName, call),
		})
	}
	return clauses
}

// MostGeneral returns a goal for key whose arguments are all new variables.
func MostGeneral(s *term.Store, key machine.Key) term.Term {
	if key.Arity == 0 {
		return key.Name
	}
	goal := s.Alloc(key.Name, key.Arity)
	for i := range goal.Args {
		goal.Args[i] = s.NewVar()
	}
	return goal
}
