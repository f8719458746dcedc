package regex

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library/regex/matcher"
	"github.com/durableclause/durableclause/engine/library/regex/pattern"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// source is all that decides how a pattern compiles.
type source struct {
	text string
	pattern.Options
}

// program is a *matcher.Program, or an *re2.
type program interface {
	Find(w *matcher.Workspace, text string, from int, meter pattern.Meter) (matcher.Match, error)
	GroupNames() []string
	Bytes() int
}

// expression is a compiled pattern.
type expression struct {
	source
	program
	groups []group
	// sharesKeys says that two groups have one key.
	sharesKeys bool
}

// group is the key of a capture, and its type if the name gives one.
type group struct {
	key         term.Term
	captureType captureType
}

func (e *expression) Count(c *term.Census) { c.AddBytes(e.Bytes()) }

// compiled is what re_compile/3 gives.
type compiled struct {
	term.Handle
	*expression
	usage
}

// maxCachedBytes is when a cache is emptied.
const maxCachedBytes = 8 << 20

// cache holds the patterns that a machine has paid to compile. No other run shares it, so a replay pays the same.
type cache struct {
	expressions map[source]*expression
	bytes       int
	workspace   matcher.Workspace
	// isPerl is version.PerlPatterns, which is too slow to ask for at each match.
	isPerl bool
}

var caches = &machine.Local[*cache]{New: func(m *machine.Machine) *cache {
	return &cache{expressions: map[source]*expression{}, isPerl: m.Version.Has(version.PerlPatterns)}
}}

func (c *cache) Count(census *term.Census) { census.AddBytes(c.bytes) }

func (c *cache) compile(m *machine.Machine, from source) *expression {
	m.Scan(len(from.text))
	if known := c.expressions[from]; known != nil {
		return known
	}
	e := &expression{source: from}
	if c.isPerl {
		e.program = compileProgram(m, from)
	} else {
		e.program = compileRE2(m, from)
	}
	m.Charge(e.Bytes())
	keys := map[term.Term]bool{}
	for number, name := range e.GroupNames() {
		e.groups = append(e.groups, groupOf(m, number, name))
		keys[e.groups[number].key] = true
	}
	e.sharesKeys = c.isPerl && len(keys) < len(e.groups)
	if c.bytes > maxCachedBytes {
		c.expressions = map[source]*expression{}
		c.bytes = 0
	}
	c.expressions[from] = e
	c.bytes += e.Bytes()
	return e
}

func compileProgram(m *machine.Machine, from source) *matcher.Program {
	program, err := matcher.Compile(from.text, from.Options, m.Store)
	if mistake, ok := errors.AsType[*pattern.Error](err); ok {
		const shownBytes = 40
		before := strings.ToValidUTF8(from.text[max(0, mistake.Offset-shownBytes):mistake.Offset], "")
		where := fmt.Sprintf("at character %d of the pattern, after %q", utf8.RuneCountInString(from.text[:mistake.Offset]), before)
		panic(m.Explain(m.Error("syntax_error", m.Atom(mistake.Message)), where))
	}
	return program
}

func groupOf(m *machine.Machine, number int, name string) group {
	if name == "" {
		return group{key: term.Integer(number)}
	}
	cut := len(name) - len("_S")
	if cut < 1 || name[cut] != '_' {
		return group{key: m.Atom(name)}
	}
	if !strings.Contains(captureSuffixes, name[cut+1:]) {
		panic(m.ExistenceError("re_type_flag", m.Atom(name[cut+1:])))
	}
	return group{key: m.Atom(name[:cut]), captureType: captureType(name[cut+1])}
}
