package matcher

import (
	"slices"

	"github.com/durableclause/durableclause/engine/library/regex/charset"
	"github.com/durableclause/durableclause/engine/library/regex/pattern"
)

// repeat writes a counted group out, so that no state of a search depends on a counter.
func (c *compiler) repeat(n *pattern.Node, next address) address {
	body := n.Subs[0]
	if isOneCharacter(body) {
		return c.run(n, next)
	}
	code := next
	required := n.Min
	if n.Max == pattern.Unbounded {
		code = c.oneOrMore(n, next)
		required--
		if n.Min == 0 {
			code = c.emit(choice(n, code, next))
		}
	} else {
		for i := n.Min; i < n.Max && c.mistake == ""; i++ {
			code = c.emit(choice(n, c.node(body, code), next))
		}
	}
	for i := 0; i < required && c.mistake == ""; i++ {
		code = c.node(body, code)
	}
	return code
}

// choice returns the split between one more round of a repeat and what follows it.
func choice(repeat *pattern.Node, more, done address) instruction {
	if repeat.Lazy {
		return instruction{op: opSplit, next: done, other: more}
	}
	return instruction{op: opSplit, next: more, other: done}
}

func (c *compiler) oneOrMore(n *pattern.Node, next address) address {
	body := n.Subs[0]
	again := c.emit(instruction{op: opSplit})
	var entry address
	if c.mayBeEmpty(body) {
		entry = c.checkedRound(body, again, next)
	} else {
		entry = c.node(body, again)
	}
	split := choice(n, entry, next)
	c.code[again].next = split.next
	c.code[again].other = split.other
	return entry
}

// checkedRound returns a round of a loop that leaves the loop if it matches nothing.
func (c *compiler) checkedRound(body *pattern.Node, again, done address) address {
	inner := &loop{outer: c.loop, depth: c.loop.nesting() + 1, register: c.newRegister()}
	c.loop = inner
	entry := c.node(body, c.emit(instruction{op: opLoopCheck, register: inner.register, next: again, other: done}))
	c.loop = inner.outer
	return c.emit(instruction{op: opSave, register: inner.register, next: entry})
}

func (l *loop) nesting() int32 {
	if l == nil {
		return 0
	}
	return l.depth
}

func (c *compiler) mayBeEmpty(n *pattern.Node) bool {
	c.meter.Spend(1)
	switch n.Kind {
	case pattern.Literal, pattern.Class, pattern.Grapheme:
		return false
	case pattern.Sequence, pattern.Capture, pattern.Atomic:
		return !slices.ContainsFunc(n.Subs, func(sub *pattern.Node) bool { return !c.mayBeEmpty(sub) })
	case pattern.Alternation:
		return slices.ContainsFunc(n.Subs, c.mayBeEmpty)
	case pattern.Repeat:
		return n.Min == 0 || c.mayBeEmpty(n.Subs[0])
	}
	return true
}

var lineCharacters = charset.OfCharacters("\n").Complement()

// run returns the one instruction for a repeat of one character.
func (c *compiler) run(n *pattern.Node, next address) address {
	item := unwrapped(n.Subs[0])
	in := instruction{op: opRun, set: item.Set, min: int32(n.Min), max: int32(n.Max), next: next}
	if item.Kind == pattern.Literal {
		in.set = charset.OfCharacters(item.Text)
	}
	if n.Lazy {
		in.op = opLazyRun
	}
	if n.Max == pattern.Unbounded {
		in.leads = n == c.leading
		in.wholeText = slices.Equal(in.set.Ranges(), charset.Any.Ranges())
		in.wholeLine = slices.Equal(in.set.Ranges(), lineCharacters.Ranges())
	}
	return c.emit(in)
}
