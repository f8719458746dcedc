package pattern

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library/regex/charset"
)

const (
	octalDigits = "01234567"
	hexDigits   = "0123456789abcdefABCDEF"

	perlOnlyEscape = `PCRE2 does not support \F, \L, \l, \N{name}, \U, or \u`
)

var (
	escapedAnchors  = map[rune]Anchor{'A': TextStart, 'G': SearchStart, 'z': TextEnd, 'Z': TextEndOrBreak}
	escapedControls = map[rune]rune{'a': '\a', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}
	escapedClasses  = map[rune]string{'d': "digit", 's': "space", 'w': "word"}
)

// escape reads what follows a backslash outside a class.
func (p *parser) escape() *Node {
	switch {
	case p.atOneOf("AGzZ"):
		return assertion(escapedAnchors[p.next()])
	case p.accept("b"):
		return p.boundary(Boundary)
	case p.accept("B"):
		return p.boundary(NoBoundary)
	case p.accept("K"):
		if p.looks > 0 {
			p.fail(`\K is not allowed in lookarounds (but see PCRE2_EXTRA_ALLOW_LOOKAROUND_BSK)`)
		}
		return &Node{Kind: ResetStart}
	case p.accept("R"):
		return p.lineBreak()
	case p.accept("X"):
		return &Node{Kind: Grapheme}
	case p.accept("C"):
		p.unsupported(`\C, which matches a part of a character,`)
	case !p.at("N{U+") && p.accept("N"):
		if p.at("{") && !p.atCounts() {
			p.fail(perlOnlyEscape)
		}
		return p.notNewline()
	case p.accept("g"):
		return p.generalReference()
	case p.accept("k"):
		return p.namedReference()
	case p.atNumberedReference():
		return p.refer(Reference, target{number: p.decimal()})
	}
	if set := p.escapedSet(); set != nil {
		return classOf(set)
	}
	return p.literal(p.escapedCharacter())
}

func (p *parser) boundary(anchor Anchor) *Node {
	return &Node{Kind: Assertion, Anchor: anchor, Set: charset.Class("word", p.flags.Has(UnicodeClasses))}
}

func (p *parser) lineBreak() *Node {
	single := charset.VerticalSpace
	if p.flags.Has(OnlyCRLFBreaks) {
		single = AnyCRLF.Characters()
	}
	either := oneOf([]*Node{{Kind: Literal, Text: "\r\n"}, classOf(single)})
	return &Node{Kind: Atomic, Subs: []*Node{either}}
}

// atNumberedReference tells the number of a group from a character in octal.
func (p *parser) atNumberedReference() bool {
	if !p.atOneOf("123456789") {
		return false
	}
	start := p.rest
	number := p.decimal()
	p.rest = start
	return number < 10 || number <= p.lastGroup || p.atOneOf("89")
}

// escapedSet reads an escape such as \d or \p{L}, and returns nil if none is next.
func (p *parser) escapedSet() *charset.Set {
	if !p.atOneOf("dDsSwWhHvVpP") {
		return nil
	}
	letter := p.next()
	var set *charset.Set
	switch lower := unicode.ToLower(letter); lower {
	case 'h':
		set = charset.HorizontalSpace
	case 'v':
		set = charset.VerticalSpace
	case 'p':
		set = p.property()
	default:
		set = charset.Class(escapedClasses[lower], p.flags.Has(UnicodeClasses))
	}
	if unicode.IsUpper(letter) {
		return p.complement(set)
	}
	return set
}

func (p *parser) property() *charset.Set {
	const malformed = `malformed \P or \p sequence`
	var name string
	if p.accept("{") {
		name = p.through("}", malformed)
	} else {
		name = string(p.next())
		if !charset.Class("alpha", false).Has(rune(name[0])) {
			p.fail(malformed)
		}
	}
	name, negated := strings.CutPrefix(name, "^")
	set := charset.Property(name)
	if set == nil {
		p.fail(`unknown property after \P or \p`)
	}
	if negated {
		return p.complement(set)
	}
	return set
}

// escapedCharacter reads an escape that stands for one character.
func (p *parser) escapedCharacter() rune {
	switch {
	case p.rest == "":
		p.fail(`\ at end of pattern`)
	case p.atOneOf(octalDigits):
		return rune(valueOf(p.digits(octalDigits, 3), 8))
	case p.atOneOf("aefnrt"):
		return escapedControls[p.next()]
	case p.flags.Has(JavaScriptEscapes) && p.atOneOf("uUx"):
		return p.javaScriptEscape()
	case p.accept("x{"), p.accept("N{U+"):
		return p.bracedCode(hexDigits, 16, `non-hex character in \x{} (closing brace missing?)`)
	case p.accept("x"):
		return rune(valueOf(p.digits(hexDigits, 2), 16))
	case p.accept("o"):
		p.expect("{", `missing opening brace after \o`)
		return p.bracedCode(octalDigits, 8, `non-octal character in \o{} (closing brace missing?)`)
	case p.accept("c"):
		return p.control()
	case p.atOneOf("FLlUu"):
		p.fail(perlOnlyEscape)
	case charset.Class("alpha", false).Has(rune(p.rest[0])):
		p.fail(`unrecognized character follows \`)
	}
	return p.next()
}

func (p *parser) bracedCode(allowed string, base int, otherwise string) rune {
	if p.rest == "" || p.at("}") {
		p.fail(`digits missing in \x{} or \o{} or \N{U+}`)
	}
	code := p.checkedCode(valueOf(p.digits(allowed, Unbounded), base))
	p.expect("}", otherwise)
	return code
}

func (p *parser) checkedCode(code int) rune {
	switch {
	case code > unicode.MaxRune:
		p.fail(`character code point value in \x{} or \o{} is too large`)
	case !utf8.ValidRune(rune(code)):
		p.fail("disallowed Unicode code point (>= 0xd800 && <= 0xdfff)")
	}
	return rune(code)
}

// javaScriptEscape reads \xhh or \uhhhh. Without all its digits, the escape is the letter.
func (p *parser) javaScriptEscape() rune {
	letter := p.next()
	width := 2
	if letter == 'u' {
		width = 4
	}
	start := p.rest
	if digits := p.digits(hexDigits, width); letter != 'U' && len(digits) == width {
		return p.checkedCode(valueOf(digits, 16))
	}
	p.rest = start
	return letter
}

func (p *parser) control() rune {
	if p.rest == "" {
		p.fail(`\c at end of pattern`)
	}
	c := p.next()
	if c < ' ' || c > '~' {
		p.fail(`\c must be followed by a printable ASCII character`)
	}
	return unicode.ToUpper(c) ^ 0x40
}
