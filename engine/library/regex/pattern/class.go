package pattern

import (
	"strings"

	"github.com/durableclause/durableclause/engine/library/regex/charset"
)

const (
	unclosedClass = "missing terminating ] for character class"
	invalidRange  = "invalid range in character class"
)

func (p *parser) newSet(ranges []charset.Range) *charset.Set {
	p.meter.Spend(len(ranges) * workPerRange)
	return p.paid(charset.Of(ranges...))
}

func (p *parser) complement(set *charset.Set) *charset.Set {
	p.meter.Spend(len(set.Ranges()) * workPerRange)
	return p.paid(set.Complement())
}

func (p *parser) paid(set *charset.Set) *charset.Set {
	p.bytes += set.Bytes()
	p.meter.Reserve(p.bytes)
	return set
}

// class reads what follows an opening bracket.
func (p *parser) class() *Node {
	switch {
	case p.accept("[:<:]]"):
		return p.wordEdge(false)
	case p.accept("[:>:]]"):
		return p.wordEdge(true)
	}
	if _, found := p.posixName(); found {
		p.fail("POSIX named classes are supported only within a class")
	}
	p.skipIgnoredInClass()
	negated := !p.quoted && p.accept("^")
	p.skipIgnoredInClass()
	var ranges []charset.Range
	// A closing bracket at the start is a member.
	for mayClose := p.flags.Has(AllowEmptyClass); !mayClose || p.quoted || !p.accept("]"); mayClose = true {
		before := len(ranges)
		ranges = p.appendMembers(ranges)
		p.meter.Spend(len(ranges) - before)
		p.meter.Reserve(p.bytes + 16*len(ranges))
		p.skipIgnoredInClass()
	}
	set := p.newSet(ranges)
	if negated {
		set = p.complement(set)
	}
	return classOf(set)
}

// wordEdge returns the start of a word, or its end.
func (p *parser) wordEdge(isEnd bool) *Node {
	boundary := p.boundary(Boundary)
	return sequenceOf(boundary, &Node{Kind: Look, Negated: isEnd, Subs: []*Node{classOf(boundary.Set)}})
}

func (p *parser) skipIgnoredInClass() {
	for skipped := true; skipped; {
		skipped = p.skipQuoteMark() || !p.quoted && p.flags.Has(ExtendedMore) && (p.accept(" ") || p.accept("\t"))
	}
}

// appendMembers reads a character, a range or a named set.
func (p *parser) appendMembers(ranges []charset.Range) []charset.Range {
	low, set := p.member()
	if set != nil {
		if p.at("-") && !p.at("-]") && p.rest != "-" {
			p.fail(invalidRange)
		}
		return append(ranges, set.Ranges()...)
	}
	members := charset.Range{Low: low, High: p.rangeEnd(low)}
	p.noteLineBreak(members.Low)
	p.noteLineBreak(members.High)
	if p.flags.Has(Caseless) {
		return charset.AppendCases(ranges, members)
	}
	return append(ranges, members)
}

// rangeEnd reads the rest of a range that starts at low, if there is one.
func (p *parser) rangeEnd(low rune) rune {
	p.skipIgnoredInClass()
	hyphen := p.rest
	if p.quoted || !p.accept("-") {
		return low
	}
	p.skipIgnoredInClass()
	if !p.quoted && p.at("]") {
		p.rest = hyphen
		return low
	}
	high, set := p.member()
	switch {
	case set != nil:
		p.fail(invalidRange)
	case high < low:
		p.fail("range out of order in character class")
	}
	return high
}

// member reads one character, or else a named set.
func (p *parser) member() (rune, *charset.Set) {
	if p.rest == "" {
		p.fail(unclosedClass)
	}
	c := p.next()
	switch {
	case p.quoted:
	case c == '\\':
		return p.escapeInClass()
	case c == '[':
		if name, found := p.posixName(); found {
			return 0, p.posixClass(name)
		}
	}
	return c, nil
}

// posixName reads the rest of [:name:], if that is next.
func (p *parser) posixName() (string, bool) {
	if !p.atOneOf(":.=") {
		return "", false
	}
	mark := p.rest[:1]
	for i := 1; i < len(p.rest); i++ {
		p.meter.Spend(1)
		switch rest := p.rest[i:]; {
		case strings.HasPrefix(rest, `\]`), strings.HasPrefix(rest, `\\`):
			i++
		case rest[0] == ']', strings.HasPrefix(rest, "["+mark):
			return "", false
		case strings.HasPrefix(rest, mark+"]"):
			if mark != ":" {
				p.fail("POSIX collating elements are not supported")
			}
			name := p.rest[1:i]
			p.rest = rest[len(":]"):]
			return name, true
		}
	}
	return "", false
}

func (p *parser) posixClass(name string) *charset.Set {
	name, negated := strings.CutPrefix(name, "^")
	inUnicode := p.flags.Has(UnicodeClasses)
	if p.flags.Has(Caseless) && !inUnicode && (name == "upper" || name == "lower") {
		name = "alpha"
	}
	set := charset.Class(name, inUnicode)
	if set == nil {
		p.fail("unknown POSIX class name")
	}
	if negated {
		return p.complement(set)
	}
	return set
}

func (p *parser) escapeInClass() (rune, *charset.Set) {
	switch {
	case p.accept("b"):
		return '\b', nil
	case p.atOneOf("89g"):
		return p.next(), nil
	case p.atOneOf("ABCGKRXZkz"):
		p.fail("escape sequence is invalid in character class")
	case p.at("N") && !p.at("N{U+"):
		p.fail(`\N is not supported in a class`)
	}
	if set := p.escapedSet(); set != nil {
		return 0, set
	}
	return p.escapedCharacter(), nil
}
