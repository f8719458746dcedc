package pattern

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library/regex/charset"
)

const (
	maxNameBytes = 32
	noSuchGroup  = "reference to non-existent subpattern"
)

// target is a group, by name or else by number.
type target struct {
	name   string
	number int
	// mayNameCall says that a name such as R or R1, if no group has it, asks about the call in progress.
	mayNameCall bool
}

// reference waits until all groups are known, since it may come before its target.
type reference struct {
	target
	node *Node
	rest string
}

func (p *parser) refer(kind Kind, to target) *Node {
	node := &Node{Kind: kind, Caseless: p.flags.Has(Caseless)}
	p.references = append(p.references, reference{target: to, node: node, rest: p.rest})
	return node
}

func (p *parser) resolveReferences() {
	for _, r := range p.references {
		p.rest = r.rest
		digits, startsWithR := strings.CutPrefix(r.name, "R")
		switch {
		case p.numbersByName[r.name] != nil:
			r.node.Groups = p.numbersByName[r.name]
		case r.mayNameCall && startsWithR && strings.Trim(digits, decimalDigits) == "":
			r.node.Kind = InCall
			if number := valueOf(digits, 10); number > 0 {
				r.node.Groups = p.existing(number)
			}
		case r.name != "", r.number == 0 && r.node.Kind != Call:
			p.fail(noSuchGroup)
		default:
			r.node.Groups = p.existing(r.number)
		}
	}
}

func (p *parser) existing(number int) []int {
	if number >= len(p.tree.Groups) {
		p.fail(noSuchGroup)
	}
	return []int{number}
}

// name reads the name of a group, and the mark that ends it.
func (p *parser) name(end string) string {
	after := strings.TrimLeftFunc(p.rest, func(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) })
	name := p.rest[:len(p.rest)-len(after)]
	first, _ := utf8.DecodeRuneInString(name)
	switch {
	case name == "":
		p.fail("subpattern name expected")
	case unicode.IsDigit(first):
		p.fail("subpattern name must start with a non-digit")
	case len(name) > maxNameBytes:
		p.fail("subpattern name is too long (maximum 32 code units)")
	}
	p.rest = after
	p.expect(end, "syntax error in subpattern name (missing terminator?)")
	return name
}

func (p *parser) atGroupNumber() bool {
	return p.atOneOf(decimalDigits) || p.atOneOf("+-") && len(p.rest) > 1 && charset.Class("digit", false).Has(rune(p.rest[1]))
}

// groupNumber reads a number that, with a sign, counts from this point.
func (p *parser) groupNumber() int {
	if !p.atOneOf("+-") {
		return p.decimal()
	}
	sign := p.next()
	distance := p.decimal()
	switch {
	case distance == 0:
		p.fail("a relative value of zero is not allowed")
	case sign == '+':
		return p.lastGroup + distance
	case distance > p.lastGroup:
		p.fail(noSuchGroup)
	}
	return p.lastGroup + 1 - distance
}

var closingMarks = map[rune]string{'{': "}", '<': ">", '\'': "'"}

// generalReference reads what follows \g: a back-reference, or a call if it is in angle brackets or quotes.
func (p *parser) generalReference() *Node {
	const malformed = `\g is not followed by a braced, angle-bracketed, or quoted name/number or by a plain number`
	if p.atGroupNumber() {
		return p.refer(Reference, target{number: p.groupNumber()})
	}
	kind := Call
	if p.at("{") {
		kind = Reference
	}
	end := closingMarks[p.next()]
	if end == "" {
		p.fail(malformed)
	}
	if !p.atGroupNumber() {
		return p.refer(kind, target{name: p.name(end)})
	}
	node := p.refer(kind, target{number: p.groupNumber()})
	p.expect(end, malformed)
	return node
}

// namedReference reads what follows \k.
func (p *parser) namedReference() *Node {
	end := closingMarks[p.next()]
	if end == "" {
		p.fail(`\k is not followed by a braced, angle-bracketed, or quoted name`)
	}
	return p.refer(Reference, target{name: p.name(end)})
}
