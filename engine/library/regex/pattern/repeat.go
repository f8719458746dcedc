package pattern

import (
	"strconv"
	"strings"
)

const decimalDigits = "0123456789"

// digits passes up to so many of the given digits, and returns them.
func (p *parser) digits(allowed string, most int) string {
	start := p.rest
	for count := 0; count < most && p.atOneOf(allowed); count++ {
		p.next()
	}
	return start[:len(start)-len(p.rest)]
}

// valueOf returns the number that digits spell, or Unbounded if it is larger.
func valueOf(digits string, base int) int {
	value, _ := strconv.ParseInt(digits, base, 32)
	return int(value)
}

func (p *parser) decimal() int { return valueOf(p.digits(decimalDigits, Unbounded), 10) }

// counts reads a quantifier, if one is next.
func (p *parser) counts() (least, most int, found bool) {
	switch {
	case p.quoted:
		return 0, 0, false
	case p.accept("*"):
		return 0, Unbounded, true
	case p.accept("+"):
		return 1, Unbounded, true
	case p.accept("?"):
		return 0, 1, true
	case !p.atCounts():
		return 0, 0, false
	}
	p.next()
	least = p.count()
	most = least
	if p.accept(",") {
		most = Unbounded
		if !p.at("}") {
			most = p.count()
		}
	}
	p.next()
	if most < least {
		p.fail("numbers out of order in {} quantifier")
	}
	return least, most, true
}

// atCounts reports whether {n}, {n,} or {n,m} is next. Any other brace is a literal.
func (p *parser) atCounts() bool {
	inside, found := strings.CutPrefix(p.rest, "{")
	if !found {
		return false
	}
	after := strings.TrimLeft(inside, decimalDigits)
	return len(after) < len(inside) && strings.HasPrefix(strings.TrimLeft(strings.TrimPrefix(after, ","), decimalDigits), "}")
}

func (p *parser) count() int {
	count := p.decimal()
	if count > maxCount {
		p.fail("number too big in {} quantifier")
	}
	return count
}

// quantified returns an item with the quantifier that follows it, if there is one.
func (p *parser) quantified(item *Node) *Node {
	least, most, found := p.counts()
	if !found {
		return item
	}
	switch item.Kind {
	case Assertion, ResetStart, Fail, Prune, Skip:
		p.fail(nothingToRepeat)
	}
	repeat := &Node{Kind: Repeat, Min: least, Max: most, Subs: []*Node{item}}
	p.skipIgnored()
	isPossessive := !p.quoted && p.accept("+")
	if !isPossessive {
		isInverted := !p.quoted && p.accept("?")
		repeat.Lazy = isInverted != p.flags.Has(Ungreedy)
	}
	p.skipIgnored()
	if isPossessive {
		return &Node{Kind: Atomic, Subs: []*Node{repeat}}
	}
	return repeat
}
