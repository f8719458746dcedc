package regex

import (
	"errors"
	"io"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/regex/matcher"
	"github.com/durableclause/durableclause/engine/library/regex/pattern"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// This file and version1_syntax.go serve the runs before version.PerlPatterns, which match with Go's regexp.

var firstOptions = library.Options{Supported: `caseless(Any) case(Any) multiline(Any) dotall(Any) extended(Any) ungreedy(Any)
	greedy(Any) ucp(Any) dollar_endonly(Any) anchored(Any) endanchored(Any) start(Any) capture_type(Any)`}

// readAsFirst lets the last of two options or flags win.
func (r *request) readAsFirst(m *machine.Machine, flags string, options term.Term) {
	for name, value := range firstOptions.Read(m, options) {
		switch name {
		case "case":
			r.Flags = r.Flags.With(pattern.Caseless, !library.Bool(m, value))
			continue
		case "start":
			if library.Int(m, value) < 0 {
				panic(m.TypeError("not_less_than_zero", value))
			}
		case "capture_type":
			if kind := captureTypes[library.AtomName(m, value)]; kind == 0 || kind == asTerm {
				panic(m.DomainError("capture_type", value))
			}
		}
		r.applyOption(m, name, value)
	}
	for _, flag := range flags {
		r.applyFlag(flag)
	}
}

// re2 is a pattern compiled by Go's regexp.
type re2 struct {
	// atStart searches from the start of a text. Go cannot start further on and still see what
	// came before, so afterOne first passes one character. In both, group 1 is the whole match.
	atStart, afterOne *regexp.Regexp
	names             []string
	// size is about the number of instructions, which bounds the work for each character.
	size int
	// hasDollar says that the pattern has a $, which in PCRE also matches before a last line break.
	hasDollar bool
}

// Parsing costs, in gas. A Unicode class copies a table, and a caseless range may fold much of Unicode.
const (
	gasPerPattern      = 200
	gasPerByte         = 30
	gasPerInstruction  = 10
	gasPerUnicodeClass = 3_000
	gasPerFoldedRange  = 100_000

	instructionBytes = 160
)

var wideRange = regexp.MustCompile(`-(?:\\x\{|[^\x00-\x{7ff}])`)

func compileRE2(m *machine.Machine, from source) *re2 {
	m.Reserve(len(from.text) * instructionBytes)
	m.Spend(term.WorkPerGas * (gasPerPattern + gasPerByte*len(from.text)))
	translated := translate(m, from)
	m.Spend(term.WorkPerGas * gasPerUnicodeClass * strings.Count(strings.ToLower(translated), `\p`))
	if strings.Contains(translated, "(?") {
		m.Spend(term.WorkPerGas * gasPerFoldedRange * len(wideRange.FindAllStringIndex(translated, -1)))
	}
	tree, err := syntax.Parse(translated, syntax.Perl)
	if err != nil {
		panic(re2Error(m, err))
	}
	e := &re2{names: tree.CapNames()}
	e.size = e.measure(tree)
	m.Reserve(e.Bytes())
	m.Spend(term.WorkPerGas * gasPerInstruction * e.size)
	prefix, suffix := "", ""
	if from.Flags.Has(pattern.Anchored) {
		prefix = `\A`
	}
	if from.Flags.Has(pattern.EndAnchored) {
		suffix = `\z`
	}
	build := func(skip string) *regexp.Regexp {
		program, err := regexp.Compile(prefix + skip + "(" + translated + ")" + suffix)
		if err != nil {
			panic(re2Error(m, err))
		}
		return program
	}
	e.atStart = build("")
	e.afterOne = build("(?s:.)")
	return e
}

func (e *re2) GroupNames() []string { return e.names }

func (e *re2) Bytes() int { return e.size * instructionBytes }

// measure relies on the parser's limits on nesting and on repetition.
func (e *re2) measure(tree *syntax.Regexp) int {
	size := 1
	for _, sub := range tree.Sub {
		size += e.measure(sub)
	}
	switch tree.Op {
	case syntax.OpLiteral:
		return len(tree.Rune)
	case syntax.OpRepeat:
		return size * max(tree.Min, tree.Max, 1)
	case syntax.OpEndText:
		e.hasDollar = e.hasDollar || tree.Flags&syntax.WasDollar != 0
	}
	return size
}

func re2Error(m *machine.Machine, err error) *term.Thrown {
	what := "illegal regular expression"
	if mistake, ok := errors.AsType[*syntax.Error](err); ok {
		what = mistake.Code.String()
		if mistake.Code == syntax.ErrMissingParen {
			what = "missing closing parenthesis"
		}
	}
	return m.Explain(m.Error("syntax_error", m.Atom(what)), strings.ToValidUTF8(err.Error(), "?"))
}

func (e *re2) Find(_ *matcher.Workspace, text string, from int, meter pattern.Meter) (matcher.Match, error) {
	found := e.find(text, from, meter)
	if shorter, ok := strings.CutSuffix(text, "\n"); ok && e.hasDollar && from <= len(shorter) {
		if other := e.find(shorter, from, meter); other.Groups != nil && (found.Groups == nil || other.Start < found.Start) {
			return other, nil
		}
	}
	return found, nil
}

func (e *re2) find(text string, from int, meter pattern.Meter) matcher.Match {
	// Each thread of the matcher carries its own copy of the captures.
	const groupsPerWork, groupBytes = 8, 16
	meter.Reserve(e.size * len(e.names) * groupBytes)
	meter.Spend(4 * term.WorkPerGas)
	program := e.atStart
	if from > 0 {
		_, size := utf8.DecodeLastRuneInString(text[:from])
		program = e.afterOne
		from -= size
	}
	work := term.WorkPerGas + e.size*(1+len(e.names)/groupsPerWork)
	found := program.FindReaderSubmatchIndex(&meteredText{meter: meter, rest: text[from:], work: work})
	if found == nil {
		return matcher.Match{}
	}
	groups := make([]int32, len(found)-2)
	for i, offset := range found[2:] {
		if offset >= 0 {
			offset += from
		}
		groups[i] = int32(offset)
	}
	return matcher.Match{Groups: groups, Start: int(groups[0])}
}

// meteredText makes the matcher pay for each character as it reads it.
type meteredText struct {
	meter pattern.Meter
	rest  string
	work  int
}

func (t *meteredText) ReadRune() (rune, int, error) {
	t.meter.Spend(t.work)
	r, size := utf8.DecodeRuneInString(t.rest)
	if size == 0 {
		return 0, 0, io.EOF
	}
	t.rest = t.rest[size:]
	return r, size, nil
}
