package matcher

import (
	"slices"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library/regex/charset"
	"github.com/durableclause/durableclause/engine/library/regex/pattern"
)

const (
	// maxSize bounds the nodes and instructions of a pattern, with its counted groups written out.
	maxSize = 250_000

	usualInstructions = 16

	workPerProgram, workPerNode = 800, 24
)

// compiler writes code from the end of a pattern to its start, so that each instruction knows what follows it.
type compiler struct {
	*Program
	meter pattern.Meter
	tree  *pattern.Tree
	scope
	size int
	// mistake, once set, ends the work.
	mistake string
	// kinds has a bit for each kind of node that was compiled.
	kinds   uint32
	leading *pattern.Node
	shapes  map[*charset.Set]*prefix
}

// scope is what the compiler knows of the nodes around the present one.
type scope struct {
	loop     *loop
	inAtomic bool
	// inLookOrCall is where verbs have other meanings, which are not supported.
	inLookOrCall bool
	openGroups   []int
}

// Compile returns the program of a pattern, which must be valid UTF-8. Its error is a *pattern.Error.
func Compile(source string, options pattern.Options, meter pattern.Meter) (*Program, error) {
	meter.Spend(workPerProgram)
	tree, err := pattern.Parse(source, options, meter)
	if err != nil {
		return nil, err
	}
	c := &compiler{
		Program: &Program{Options: tree.Options, registers: int32(3 * len(tree.Groups)), bytes: programBytes + len(source)},
		meter:   meter,
		tree:    tree,
		leading: leadingNode(tree.Root),
		shapes:  map[*charset.Set]*prefix{},
	}
	for _, group := range tree.Groups {
		c.names = append(c.names, group.Name)
	}
	c.code = make([]instruction, 0, min(len(source)+2, usualInstructions))
	c.emit(instruction{op: opFail})
	c.entry = c.node(tree.Root, c.emit(instruction{op: opMatch}))
	c.linkCalls()
	if c.mistake != "" {
		return nil, &pattern.Error{Message: c.mistake, Offset: len(source)}
	}
	c.registers += callRegisters
	c.findFirstBytes()
	c.planMemo()
	c.planStarts()
	return c.Program, nil
}

func (c *compiler) has(kinds ...pattern.Kind) bool {
	return slices.ContainsFunc(kinds, func(kind pattern.Kind) bool { return c.kinds&(1<<kind) != 0 })
}

func (c *compiler) grow(bytes int) {
	c.size++
	c.bytes += bytes
	c.meter.Spend(workPerNode)
	c.meter.Reserve(c.bytes)
	if c.size > maxSize {
		c.mistake = "regular expression is too large"
	}
}

func (c *compiler) emit(in instruction) address {
	c.grow(instructionBytes)
	in.loop = c.loop
	in.inAtomic = c.inAtomic
	c.code = append(c.code, in)
	return address(len(c.code) - 1)
}

func (c *compiler) newRegister() int32 {
	c.registers++
	return c.registers - 1
}

var plainOpcodes = map[pattern.Kind]opcode{
	pattern.Literal:   opLiteral,
	pattern.Class:     opClass,
	pattern.Assertion: opAssert,
	pattern.Reference: opReference,
	pattern.Call:      opCall,
	pattern.Grapheme:  opGrapheme,
	pattern.Prune:     opPrune,
	pattern.Skip:      opSkip,
	pattern.IsSet:     opIfSet,
	pattern.InCall:    opIfInCall,
}

// node returns the code that matches n and then goes on at next.
func (c *compiler) node(n *pattern.Node, next address) address {
	c.grow(0)
	c.kinds |= 1 << n.Kind
	if c.inLookOrCall && slices.Contains(verbKinds, n.Kind) {
		c.mistake = "a verb such as (*SKIP) in a look-around or a called group is not supported"
	}
	if c.mistake != "" {
		return failure
	}
	switch n.Kind {
	case pattern.Sequence:
		for _, sub := range slices.Backward(n.Subs) {
			next = c.node(sub, next)
		}
		return next
	case pattern.Alternation:
		return c.alternatives(n.Subs, next)
	case pattern.Repeat:
		return c.repeat(n, next)
	case pattern.Capture:
		return c.capture(n, next)
	case pattern.Atomic:
		return c.atomic(n.Subs[0], next)
	case pattern.Look:
		return c.condition(n, next, failure)
	case pattern.Conditional:
		return c.condition(n.Subs[0], c.node(n.Subs[1], next), c.node(n.Subs[2], next))
	case pattern.Back:
		return c.emit(instruction{op: opBack, min: int32(n.Number), next: next})
	case pattern.ResetStart:
		return c.emit(instruction{op: opSave, register: matchStart, next: next})
	case pattern.Fail:
		return failure
	case pattern.Accept:
		return c.accept()
	}
	return c.emit(instruction{
		op:       plainOpcodes[n.Kind],
		text:     n.Text,
		set:      n.Set,
		anchor:   n.Anchor,
		groups:   n.Groups,
		caseless: n.Caseless,
		next:     next,
	})
}

var verbKinds = []pattern.Kind{pattern.Accept, pattern.Prune, pattern.Skip}

func (c *compiler) alternatives(branches []*pattern.Node, next address) address {
	last := len(branches) - 1
	rest := c.node(branches[last], next)
	for _, branch := range slices.Backward(branches[:last]) {
		rest = c.emit(instruction{op: opSplit, next: c.node(branch, next), other: rest})
	}
	return rest
}

// opening returns the register for where a group was last entered. The group is not set until it closes.
func (c *compiler) opening(group int) int32 { return int32(2*len(c.names) + group) }

func (c *compiler) closeGroup(group int, next address) address {
	return c.emit(instruction{op: opClose, group: int32(group), register: c.opening(group), next: next})
}

func (c *compiler) capture(n *pattern.Node, next address) address {
	outside := c.scope
	c.openGroups = append(c.openGroups, n.Number)
	body := c.node(n.Subs[0], c.closeGroup(n.Number, next))
	c.scope = outside
	return c.emit(instruction{op: opSave, register: c.opening(n.Number), next: body})
}

func (c *compiler) accept() address {
	next := c.emit(instruction{op: opMatch})
	if c.Flags.Has(pattern.EndAnchored) {
		// As in PCRE2, accepting too early gives up the start.
		next = c.emit(instruction{op: opPrune, next: next})
	}
	for _, group := range c.openGroups {
		next = c.closeGroup(group, next)
	}
	return next
}

func (c *compiler) atomic(body *pattern.Node, next address) address {
	if body.Kind == pattern.Repeat && !body.Lazy && isOneCharacter(body.Subs[0]) {
		run := c.run(body, next)
		c.code[run].possessive = true
		return run
	}
	outside := c.scope
	c.inAtomic = true
	choices := c.newRegister()
	entry := c.node(body, c.emit(instruction{op: opCut, register: choices, next: next}))
	c.scope = outside
	return c.emit(instruction{op: opMark, register: choices, next: entry})
}

// condition returns code that goes on at yes if the condition holds, and otherwise at no.
func (c *compiler) condition(n *pattern.Node, yes, no address) address {
	c.kinds |= 1 << n.Kind
	switch {
	case n.Kind == pattern.Fail:
		return no
	case n.Kind != pattern.Look:
		return c.emit(instruction{op: plainOpcodes[n.Kind], groups: n.Groups, next: yes, other: no})
	case n.Negated:
		return c.look(n.Subs, no, yes)
	}
	return c.look(n.Subs, yes, no)
}

func (c *compiler) look(branches []*pattern.Node, matched, unmatched address) address {
	outside := c.scope
	c.inAtomic = true
	c.inLookOrCall = true
	choices, position := c.newRegister(), c.newRegister()
	code := c.emit(instruction{op: opRewind, register: position, next: matched})
	code = c.emit(instruction{op: opCut, register: choices, next: code})
	code = c.emit(instruction{op: opSave, register: position, next: c.alternatives(branches, code)})
	if unmatched != failure {
		code = c.emit(instruction{op: opSplit, next: code, other: unmatched})
	}
	c.scope = outside
	return c.emit(instruction{op: opMark, register: choices, next: code})
}

// linkCalls compiles each called group once more, to end in a return.
func (c *compiler) linkCalls() {
	c.scope = scope{inLookOrCall: true}
	entries := map[int]address{}
	for at := 0; at < len(c.code); at++ {
		if c.code[at].op != opCall {
			continue
		}
		group := c.code[at].groups[0]
		if _, isCompiled := entries[group]; !isCompiled {
			entries[group] = c.node(c.tree.Groups[group].Node, c.emit(instruction{op: opReturn}))
		}
		c.code[at].other = entries[group]
	}
}

// unwrapped returns the only item of a sequence, or else n.
func unwrapped(n *pattern.Node) *pattern.Node {
	for n.Kind == pattern.Sequence && len(n.Subs) == 1 {
		n = n.Subs[0]
	}
	return n
}

func isOneCharacter(n *pattern.Node) bool {
	n = unwrapped(n)
	_, size := utf8.DecodeRuneInString(n.Text)
	return n.Kind == pattern.Class || n.Kind == pattern.Literal && size == len(n.Text)
}
