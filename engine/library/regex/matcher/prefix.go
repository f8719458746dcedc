package matcher

import (
	"math/bits"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library/regex/charset"
	"github.com/durableclause/durableclause/engine/library/regex/pattern"
)

const (
	prefixBytes = 8
	// longer is the bit in prefix.lengths for prefixBytes or more.
	longer = 1 << prefixBytes

	workPerPrefix = 64
)

// prefix describes the first bytes of all that a node can match. It may allow more.
type prefix struct {
	at [prefixBytes]byteSet
	// lengths has a bit for each length of a match, in bytes.
	lengths uint32
}

var (
	emptyPrefix   = prefix{lengths: 1}
	unknownPrefix = prefix{
		at:      [prefixBytes]byteSet{anyByte, anyByte, anyByte, anyByte, anyByte, anyByte, anyByte, anyByte},
		lengths: 2*longer - 1,
	}
)

func (p *prefix) addText(text string) {
	length := min(len(text), prefixBytes)
	for i := range length {
		p.at[i].add(text[i])
	}
	p.lengths |= 1 << length
}

// addShifted allows q after so many bytes.
func (p *prefix) addShifted(q *prefix, shift int) {
	for i := shift; i < prefixBytes; i++ {
		p.at[i] = p.at[i].or(q.at[i-shift])
	}
	lengths := q.lengths << shift
	p.lengths |= lengths % longer
	if lengths >= longer {
		p.lengths |= longer
	}
}

// extend makes p the prefix of what it described, followed by q.
func (p *prefix) extend(q *prefix) {
	ends := p.lengths
	p.lengths &= longer
	for shift := range prefixBytes {
		if ends&(1<<shift) != 0 {
			p.addShifted(q, shift)
		}
	}
}

// shortest returns how many bytes each match has at least, up to prefixBytes.
func (p *prefix) shortest() int { return bits.TrailingZeros32(p.lengths | longer) }

func (c *compiler) prefixOf(n *pattern.Node) (p prefix) {
	c.meter.Spend(workPerPrefix)
	switch n.Kind {
	case pattern.Literal:
		p.addText(n.Text)
	case pattern.Class:
		p = *c.shapeOf(n.Set)
	case pattern.Sequence, pattern.Capture, pattern.Atomic:
		p = emptyPrefix
		for i := 0; i < len(n.Subs) && p.lengths != longer; i++ {
			sub := c.prefixOf(n.Subs[i])
			p.extend(&sub)
		}
	case pattern.Alternation:
		for _, branch := range n.Subs {
			sub := c.prefixOf(branch)
			p.addShifted(&sub, 0)
		}
	case pattern.Repeat:
		p = c.repeatPrefix(n)
	case pattern.Look, pattern.Assertion, pattern.ResetStart, pattern.Prune, pattern.Skip, pattern.Fail:
		p = emptyPrefix
	default:
		p = unknownPrefix
	}
	return p
}

func (c *compiler) repeatPrefix(n *pattern.Node) prefix {
	p, round := emptyPrefix, c.prefixOf(n.Subs[0])
	for count := range min(n.Max, prefixBytes) {
		c.meter.Spend(workPerPrefix)
		if count >= n.Min {
			round.lengths |= 1
		}
		p.extend(&round)
	}
	return p
}

// shapeOf returns the prefix of one character of a set, and counts the set's memory on first sight.
func (c *compiler) shapeOf(set *charset.Set) *prefix {
	if known := c.shapes[set]; known != nil {
		return known
	}
	c.grow(set.Bytes())
	c.meter.Spend(workPerPrefix + 16*len(set.Ranges()))
	p := &prefix{}
	for _, r := range set.Ranges() {
		p.addRange(r)
	}
	c.shapes[set] = p
	return p
}

// encodings has the characters of each length in UTF-8, and how their first byte is made.
var encodings = []struct {
	charset.Range
	mark  byte
	shift int
}{
	{charset.Range{Low: 0, High: 0x7f}, 0, 0},
	{charset.Range{Low: 0x80, High: 0x7ff}, 0xc0, 6},
	{charset.Range{Low: 0x800, High: 0xffff}, 0xe0, 12},
	{charset.Range{Low: 0x10000, High: utf8.MaxRune}, 0xf0, 18},
}

var continuationBytes = byteSet{2: anyByte[2]}

func (p *prefix) addRange(r charset.Range) {
	if r.High-r.Low < 2 && utf8.ValidRune(r.Low) && utf8.ValidRune(r.High) {
		p.addText(string(r.Low))
		p.addText(string(r.High))
		return
	}
	for extra, e := range encodings {
		low, high := max(r.Low, e.Low), min(r.High, e.High)
		if low > high {
			continue
		}
		p.at[0].addRange(e.mark|byte(low>>e.shift), e.mark|byte(high>>e.shift))
		for i := range extra {
			p.at[1+i] = p.at[1+i].or(continuationBytes)
		}
		p.lengths |= 2 << extra
	}
}
