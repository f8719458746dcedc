package regex

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// expression is a compiled pattern.
type expression struct {
	source
	// atStart searches from the start of a text. Go cannot start further on and still see what
	// came before, so afterOne first passes one character. In both, group 1 is the whole match.
	atStart, afterOne *regexp.Regexp
	groups            []group
	// size is about the number of instructions, which bounds the work for each character.
	size int
	// hasDollar says that the pattern has a $, which in PCRE also matches before a last line break.
	hasDollar bool
}

// group is the key of a capture, and its type if the name gives one.
type group struct {
	key         term.Term
	captureType captureType
}

const (
	instructionBytes = 160
	maxCached        = 32
)

func (e *expression) Count(c *term.Census) { c.AddBytes(len(e.pattern) + e.size*instructionBytes) }

// compiled is what re_compile/3 gives.
type compiled struct {
	term.Handle
	*expression
	usage
}

// cache holds the patterns that a run compiled last, newest first. A lookup costs gas for each entry that it
// passes and a miss costs more, so the order and the eviction are part of the engine's version.
type cache struct{ expressions []*expression }

var caches = &machine.Local[*cache]{New: func(*machine.Machine) *cache { return &cache{} }}

func (c *cache) Count(census *term.Census) {
	for _, e := range c.expressions {
		census.AddHolder(e)
	}
}

func (c *cache) compile(m *machine.Machine, from source) *expression {
	for _, e := range c.expressions {
		m.Scan(len(from.pattern))
		if e.source == from {
			return e
		}
	}
	e := compile(m, from)
	c.expressions = slices.Insert(c.expressions[:min(len(c.expressions), maxCached-1)], 0, e)
	return e
}

// Parsing costs, in gas. A Unicode class copies a table, and a caseless range may fold much of Unicode.
const (
	gasPerPattern      = 200
	gasPerByte         = 30
	gasPerInstruction  = 10
	gasPerUnicodeClass = 3_000
	gasPerFoldedRange  = 100_000
)

var wideRange = regexp.MustCompile(`-(?:\\x\{|[^\x00-\x{7ff}])`)

func compile(m *machine.Machine, from source) *expression {
	m.Reserve(len(from.pattern) * instructionBytes)
	m.Spend(term.WorkPerGas * (gasPerPattern + gasPerByte*len(from.pattern)))
	pattern := translate(m, from)
	m.Spend(term.WorkPerGas * gasPerUnicodeClass * strings.Count(strings.ToLower(pattern), `\p`))
	if strings.Contains(pattern, "(?") {
		m.Spend(term.WorkPerGas * gasPerFoldedRange * len(wideRange.FindAllStringIndex(pattern, -1)))
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		panic(patternError(m, err))
	}
	e := &expression{source: from}
	e.size = e.measure(tree)
	m.Charge(e.size * instructionBytes)
	m.Spend(term.WorkPerGas * gasPerInstruction * e.size)
	for i, name := range tree.CapNames() {
		e.groups = append(e.groups, groupOf(m, i, name))
	}
	prefix, suffix := "", ""
	if from.anchored {
		prefix = `\A`
	}
	if from.endAnchored {
		suffix = `\z`
	}
	build := func(skip string) *regexp.Regexp {
		program, err := regexp.Compile(prefix + skip + "(" + pattern + ")" + suffix)
		if err != nil {
			panic(patternError(m, err))
		}
		return program
	}
	e.atStart = build("")
	e.afterOne = build("(?s:.)")
	return e
}

// measure relies on the parser's limits on nesting and on repetition.
func (e *expression) measure(tree *syntax.Regexp) int {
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

func patternError(m *machine.Machine, err error) *term.Thrown {
	what := "illegal regular expression"
	if mistake, ok := errors.AsType[*syntax.Error](err); ok {
		what = mistake.Code.String()
		if mistake.Code == syntax.ErrMissingParen {
			what = "missing closing parenthesis"
		}
	}
	return m.Explain(m.Error("syntax_error", m.Atom(what)), strings.ToValidUTF8(err.Error(), "?"))
}

func groupOf(m *machine.Machine, number int, name string) group {
	if name == "" {
		return group{key: term.Integer(number)}
	}
	cut := len(name) - len("_S")
	if cut < 1 || name[cut] != '_' {
		return group{key: m.Atom(name)}
	}
	suffix := captureType(name[cut+1])
	if !slices.Contains([]captureType{asString, asAtom, asRange, asInteger, asFloat, asNumber, asTerm}, suffix) {
		panic(m.ExistenceError("re_type_flag", m.Atom(name[cut+1:])))
	}
	return group{key: m.Atom(name[:cut]), captureType: suffix}
}
