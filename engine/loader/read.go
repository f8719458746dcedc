package loader

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/iso"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// maxSyntaxErrors is how many are reported for one file; past it, the file is probably not DML at all.
const maxSyntaxErrors = 20

var (
	queryName     = term.Intern("?-")
	endOfFileName = term.Intern("end_of_file")
)

// reading is the state of one file being read.
type reading struct {
	// owner gets the clauses. sources has it and the files being included in it, innermost last.
	owner   *File
	sources []*File
	module  term.Atom

	conditions []*condition
	// tests is the begin_tests directive whose unit is being skipped, or nil.
	tests       *Clause
	singleSided singleSidedRules
	hasClauses  bool
	hasEnded    bool
}

func (l *loader) readText(name string) (string, error) {
	text, err := l.open(name)
	l.bytes += len(text)
	if l.bytes > MaxSourceBytes {
		return "", fmt.Errorf("a skill and the files it consults or links may hold at most %d MiB", MaxSourceBytes>>20)
	}
	return text, err
}

// read loads a file into a module, unless it declares its own.
func (l *loader) read(name string, into term.Atom) (*File, error) {
	text, err := l.readText(name)
	if err != nil {
		return nil, err
	}
	file := &File{Source: syntax.NewSource(name, text), Module: into}
	l.Files = append(l.Files, file)
	outer, quotes := l.in, l.Syntax.DoubleQuotes
	l.in = &reading{owner: file, module: into}
	l.selectOperators()

	l.expandMark(file, beginOfFileName, 0)
	l.readClauses(file)
	l.expandMark(file, endOfFileName, len(strings.TrimRight(text, " \t\r\n")))
	for _, clause := range l.in.singleSided.noMatchClauses(l.store) {
		l.add(clause)
	}
	if file != l.Files[0] {
		l.noteInitializations(file)
	} else if file.IsModule {
		l.importSkill(file)
	}

	l.in = outer
	l.selectOperators()
	if file != l.Files[0] && l.has(version.Modules) {
		l.Syntax.DoubleQuotes = quotes
	}
	return file, nil
}

// include reads a file as if its text stood in place of the directive.
func (l *loader) include(clause *Clause, spec term.Term) {
	written, ok := SpecText(l.store, spec)
	if !ok {
		panic(l.store.Explain(l.store.TypeError("file_path", spec), "include/1 takes the path of one file"))
	}
	l.withFile(clause, written, request{isCertain: true}, func(name string) error {
		text, err := l.readText(name)
		if err != nil {
			return err
		}
		file := l.File(name)
		if slices.Contains(l.in.sources, file) {
			return errors.New("it includes itself")
		}
		if file == nil {
			file = &File{Source: syntax.NewSource(name, text), Module: l.in.module}
			l.Files = append(l.Files, file)
		}
		l.readClauses(file)
		return nil
	})
}

func (l *loader) readClauses(file *File) {
	in, outerConditions := l.in, l.in.conditions
	in.sources = append(in.sources, file)
	in.conditions = nil
	reader := syntax.NewReader(l.store, file.Source, &l.Syntax)
	for mistakes := 0; mistakes < maxSyntaxErrors && !in.hasEnded; {
		start := reader.Offset()
		written, err := reader.Next()
		if errors.Is(err, io.EOF) || written.Term == endOfFileName {
			l.checkAllClosed()
			break
		}
		mistake, isMistake := errors.AsType[*syntax.Error](err)
		if !isMistake {
			l.takeTerm(&Clause{Written: written, File: file, Module: in.module})
		} else if !in.isSkipping() {
			l.reportSyntax(mistake)
			l.Unread = append(l.Unread, strings.Split(strings.TrimSpace(file.Source.Text[start:reader.Offset()]), "\n")...)
			mistakes++
		}
	}
	in.sources = in.sources[:len(in.sources)-1]
	in.conditions = outerConditions
	in.hasEnded = false
}

// takeTerm handles a term as read.
func (l *loader) takeTerm(clause *Clause) {
	isConditional := l.applyConditional(clause)
	if isConditional || l.in.isSkipping() {
		return
	}
	expanded, isExpanded := l.expandTerm(clause)
	if !isExpanded {
		l.takeClause(clause)
	}
	for _, one := range expanded {
		l.in.hasEnded = l.in.hasEnded || one.Written.Term == endOfFileName
		if !l.in.hasEnded {
			l.takeClause(one)
		}
	}
}

func (l *loader) takeClause(clause *Clause) {
	clause.Module = l.in.module
	l.noteHooks(clause)
	if l.attempt(clause, func() { l.classify(clause) }) {
		l.add(clause)
	}
}

func (l *loader) add(clause *Clause) {
	l.in.owner.Clauses = append(l.in.owner.Clauses, clause)
	if !clause.Deferred {
		l.pending = append(l.pending, clause)
	}
}

// madeDirective returns a directive of the loader's own, which stands at the place of another clause.
func (l *loader) madeDirective(at *Clause, goal term.Term) *Clause {
	return &Clause{Written: syntax.Clause{Term: goal, Span: at.Written.Span}, File: at.File, Module: at.Module, Body: goal, isVerbatim: true}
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

// directiveGoal returns the goal of :- Goal or ?- Goal.
func directiveGoal(t term.Term) (term.Term, bool) {
	if c, ok := t.(*term.Compound); ok && (c.Is(term.Neck, 1) || c.Is(queryName, 1)) {
		return c.Args[0], true
	}
	return nil, false
}

// classify finds the clause's head and body, and notes what it defines or consults.
func (l *loader) classify(clause *Clause) {
	t := clause.Written.Term
	if l.resolver != nil {
		clause.Module, t = machine.StripModule(l.store, clause.Module, t)
	}
	if goal, ok := directiveGoal(t); ok {
		l.directive(clause, goal)
		return
	}
	l.in.hasClauses = true
	if rule, ok := term.Match(t, singleSidedName, 2); ok {
		t = l.in.singleSided.translate(l.store, clause, rule[0], rule[1])
	}
	head, body := machine.SplitClause(iso.ExpandGrammar(l.store, t))
	clause.Body = body
	_, clause.Head = machine.StripModule(l.store, clause.Module, head)
	if term.IsVar(clause.Head) {
		panic(l.store.Explain(l.store.InstantiationError(), "a clause cannot start with a variable; a name starts with a lower-case letter"))
	}
	key, _ := machine.QualifiedHead(l.store, clause.Module, head)
	clause.Key = l.home(key)
	switch plain := key.In(machine.User); {
	case l.defineTool(clause, plain):
		clause.Key = plain
	case plain == machine.Key{Name: term.Comma, Arity: 2}:
		l.reject(clause, "a clause cannot start with several goals; is there a full stop where a comma belongs, just before?")
		clause.Body = nil
	case l.library.Reserved(plain):
		l.reject(clause, fmt.Sprintf("%s is built in and cannot be redefined; choose another name", plain))
		clause.Body = nil
	default:
		l.define(clause.Key)
	}
	if clause.Body != term.True {
		l.noteConsults(clause)
	}
}
