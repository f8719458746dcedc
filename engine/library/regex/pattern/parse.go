package pattern

import (
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library/regex/charset"
)

const (
	maxNesting = 250
	maxCount   = 65535

	workPerByte, memoryPerByte = 24, 256
	workPerRange               = 8
)

type parser struct {
	meter  Meter
	source string
	rest   string
	tree   *Tree
	// flags are those in force at this point of the pattern.
	flags Flags
	// quoted says that this point is between \Q and \E.
	quoted bool
	// lastGroup is the number of the group opened last.
	lastGroup    int
	depth, looks int
	bytes        int

	numbersByName map[string][]int
	references    []reference
	lookBehinds   []lookBehind
	caseSets      map[rune]*charset.Set
}

// Parse reads a pattern, which must be valid UTF-8. Its error is an *Error.
func Parse(source string, options Options, meter Meter) (tree *Tree, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			err = cause
		default:
			panic(cause)
		}
	}()
	p := &parser{
		meter:         meter,
		source:        source,
		rest:          source,
		tree:          &Tree{Options: options, Groups: make([]Group, 1)},
		bytes:         len(source) * memoryPerByte,
		numbersByName: map[string][]int{},
		caseSets:      map[rune]*charset.Set{},
	}
	meter.Reserve(p.bytes)
	meter.Spend(len(source) * workPerByte)
	p.whole()
	return p.tree, nil
}

func (p *parser) whole() {
	p.quoted = p.tree.Options.Flags.Has(LiteralText)
	if !p.quoted {
		p.settings()
	}
	p.flags = p.tree.Options.Flags
	if p.flags.Has(UnicodeClasses) && p.flags.Has(NeverUnicodeClasses) {
		p.fail("using UCP is disabled by the application")
	}
	p.tree.Root = oneOf(p.branches(false))
	if p.rest != "" {
		p.fail("unmatched closing parenthesis")
	}
	p.tree.Groups[0].Node = p.tree.Root
	p.resolveReferences()
	p.measureLookBehinds()
}

func (p *parser) offset() int { return len(p.source) - len(p.rest) }

func (p *parser) fail(message string) { panic(&Error{Message: message, Offset: p.offset()}) }

func (p *parser) unsupported(what string) { p.fail(what + " is not supported") }

func (p *parser) at(prefix string) bool { return strings.HasPrefix(p.rest, prefix) }

func (p *parser) atOneOf(bytes string) bool {
	return p.rest != "" && strings.IndexByte(bytes, p.rest[0]) >= 0
}

// accept passes the prefix if it is next.
func (p *parser) accept(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) expect(prefix, otherwise string) {
	if !p.accept(prefix) {
		p.fail(otherwise)
	}
}

func (p *parser) next() rune {
	c, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return c
}

// through passes the text up to a mark and the mark, and returns the text.
func (p *parser) through(mark, otherwise string) string {
	text, rest, found := strings.Cut(p.rest, mark)
	p.rest = rest
	if !found {
		p.fail(otherwise)
	}
	return text
}

// branches reads alternatives, up to a closing parenthesis. With sameNumbers, each numbers its groups from the same start.
func (p *parser) branches(sameNumbers bool) []*Node {
	first := p.lastGroup
	highest := first
	var branches []*Node
	for more := true; more; more = p.accept("|") {
		if sameNumbers {
			p.lastGroup = first
		}
		branches = append(branches, p.sequence())
		highest = max(highest, p.lastGroup)
	}
	p.lastGroup = highest
	return branches
}

func oneOf(branches []*Node) *Node {
	if len(branches) == 1 {
		return branches[0]
	}
	return &Node{Kind: Alternation, Subs: branches}
}

func sequenceOf(items ...*Node) *Node { return &Node{Kind: Sequence, Subs: items} }

const nothingToRepeat = "quantifier does not follow a repeatable item"

func (p *parser) sequence() *Node {
	var items []*Node
	p.skipIgnored()
	for p.rest != "" && (p.quoted || !p.atOneOf("|)")) {
		if _, _, found := p.counts(); found {
			p.fail(nothingToRepeat)
		}
		item := p.item()
		p.skipIgnored()
		if item != nil {
			items = append(items, p.quantified(item))
		}
	}
	return sequenceOf(joinLiterals(items)...)
}

func joinLiterals(items []*Node) (joined []*Node) {
	var text strings.Builder
	for i, item := range items {
		if item.Kind != Literal {
			joined = append(joined, item)
			continue
		}
		text.WriteString(item.Text)
		if i+1 == len(items) || items[i+1].Kind != Literal {
			joined = append(joined, &Node{Kind: Literal, Text: text.String()})
			text.Reset()
		}
	}
	return joined
}

// skipQuoteMark passes a \Q or \E, and reports whether there was one.
func (p *parser) skipQuoteMark() bool {
	switch {
	case p.flags.Has(LiteralText):
		return false
	case p.accept(`\E`):
		p.quoted = false
	case !p.quoted && p.accept(`\Q`):
		p.quoted = true
	default:
		return false
	}
	return true
}

var layout = charset.OfCharacters(" \t\n\v\f\r\u0085\u200e\u200f\u2028\u2029")

// skipIgnored passes comments, the marks of quoting, and the layout of an extended pattern.
func (p *parser) skipIgnored() {
	for p.rest != "" {
		c, _ := utf8.DecodeRuneInString(p.rest)
		isExtended := p.flags.Has(Extended | ExtendedMore)
		switch {
		case p.skipQuoteMark():
		case p.quoted:
			return
		case p.accept("(?#"):
			p.through(")", "missing ) after (?# comment")
		case isExtended && layout.Has(c):
			p.next()
		case isExtended && c == '#':
			p.skipLine()
		default:
			return
		}
	}
}

func (p *parser) skipLine() {
	newline := p.tree.Options.Newline
	for p.rest != "" {
		if newline.HasPair() && p.accept("\r\n") || newline.Characters().Has(p.next()) {
			return
		}
	}
}

// item returns nil for a setting such as (?i).
func (p *parser) item() *Node {
	c := p.next()
	if p.quoted {
		return p.literal(c)
	}
	switch c {
	case '(':
		return p.group()
	case '[':
		return p.class()
	case '\\':
		return p.escape()
	case '.':
		if p.flags.Has(DotAll) {
			return classOf(charset.Any)
		}
		return p.notNewline()
	case '^':
		if p.flags.Has(Multiline) {
			return assertion(LineStart)
		}
		return assertion(FirstLineStart)
	case '$':
		return p.dollar()
	}
	return p.literal(c)
}

func (p *parser) dollar() *Node {
	switch {
	case p.flags.Has(Multiline):
		return assertion(LineEnd)
	case p.flags.Has(DollarEndOnly):
		return assertion(StrictLineEnd)
	}
	return assertion(LastLineEnd)
}

func assertion(anchor Anchor) *Node { return &Node{Kind: Assertion, Anchor: anchor} }

func classOf(set *charset.Set) *Node { return &Node{Kind: Class, Set: set} }

func (p *parser) notNewline() *Node {
	newline := p.tree.Options.Newline
	if newline != CRLF {
		return classOf(p.complement(newline.Characters()))
	}
	pair := &Node{Kind: Literal, Text: "\r\n"}
	return sequenceOf(&Node{Kind: Look, Negated: true, Subs: []*Node{pair}}, classOf(charset.Any))
}

func (p *parser) literal(c rune) *Node {
	p.noteLineBreak(c)
	if p.flags.Has(Caseless) {
		if p.caseSets[c] == nil {
			p.caseSets[c] = p.newSet(charset.AppendCases(nil, charset.Range{Low: c, High: c}))
		}
		if ranges := p.caseSets[c].Ranges(); len(ranges) > 1 || ranges[0].Low != ranges[0].High {
			return classOf(p.caseSets[c])
		}
	}
	return &Node{Kind: Literal, Text: string(c)}
}

func (p *parser) noteLineBreak(c rune) {
	if c == '\r' || c == '\n' {
		p.tree.NamesLineBreak = true
	}
}
