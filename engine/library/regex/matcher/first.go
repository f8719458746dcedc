package matcher

import (
	"math"

	"github.com/durableclause/durableclause/engine/library/regex/pattern"
)

// endOfText stands for the end in a byteSet. UTF-8 never uses it.
const endOfText = 0xff

type byteSet [4]uint64

var anyByte = byteSet{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}

func bytesOf(members ...byte) (s byteSet) {
	for _, b := range members {
		s.add(b)
	}
	return s
}

func (s *byteSet) add(b byte) { s[b/64] |= 1 << (b % 64) }

func (s *byteSet) addRange(low, high byte) {
	for b := int(low); b <= int(high); b++ {
		s.add(byte(b))
	}
}

func (s *byteSet) has(b byte) bool { return s[b/64]&(1<<(b%64)) != 0 }

func (s byteSet) or(t byteSet) byteSet {
	return byteSet{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]}
}

func (s byteSet) and(t byteSet) byteSet {
	return byteSet{s[0] & t[0], s[1] & t[1], s[2] & t[2], s[3] & t[3]}
}

// findFirstBytes lets a search leave out the choices that would fail at their first byte.
func (c *compiler) findFirstBytes() {
	// An instruction mostly comes after those that follow it, so only loops need more passes.
	for changed := true; changed; {
		changed = false
		c.meter.Spend(4 * len(c.code))
		for at := range c.code {
			in := &c.code[at]
			first := c.firstBytes(in)
			changed = changed || first != in.first
			in.first = first
		}
	}
	for at := range c.code {
		in := &c.code[at]
		if in.op == opRun && c.shapeOf(in.set).at[0].and(c.code[in.next].first) == (byteSet{}) {
			in.possessive = true
		}
	}
}

func (c *compiler) firstBytes(in *instruction) byteSet {
	after := c.code[in.next].first
	switch in.op {
	case opFail:
		return byteSet{}
	case opLiteral:
		return bytesOf(in.text[0])
	case opClass, opRun, opLazyRun:
		own := c.shapeOf(in.set).at[0]
		if in.op != opClass && in.min == 0 {
			return own.or(after)
		}
		return own
	case opSplit, opLoopCheck, opIfSet, opIfInCall:
		return after.or(c.code[in.other].first)
	case opSave, opClose, opMark:
		return after
	case opAssert:
		return after.and(c.bytesAt(in.anchor))
	}
	// What follows a cut must not steer the choices before it.
	return anyByte
}

func (c *compiler) bytesAt(anchor pattern.Anchor) byteSet {
	switch anchor {
	case pattern.TextEnd, pattern.StrictLineEnd:
		return bytesOf(endOfText)
	case pattern.TextEndOrBreak, pattern.LastLineEnd, pattern.LineEnd:
		if c.Newline == pattern.LF {
			return bytesOf(endOfText, '\n')
		}
	}
	return anyByte
}
