package pattern

import "unicode/utf8"

type lookBehind struct {
	node *Node
	rest string
}

// measureLookBehinds starts each alternative of a look-behind with a step back by its length.
func (p *parser) measureLookBehinds() {
	for _, look := range p.lookBehinds {
		p.rest = look.rest
		for i, branch := range look.node.Subs {
			look.node.Subs[i] = sequenceOf(&Node{Kind: Back, Number: p.length(branch, 0)}, branch)
		}
	}
}

const variableLength = "lookbehind assertion is not fixed length"

// length returns how many characters a node matches, and fails if that varies.
func (p *parser) length(n *Node, depth int) (length int) {
	const maxDepth = 8 * maxNesting
	p.meter.Spend(workPerByte + len(n.Text))
	// Only a group that refers to itself goes this deep.
	if depth > maxDepth {
		p.fail(variableLength)
	}
	switch n.Kind {
	case Literal:
		length = utf8.RuneCountInString(n.Text)
	case Class:
		length = 1
	case Sequence, Capture, Atomic:
		for _, sub := range n.Subs {
			length += p.length(sub, depth+1)
		}
	case Alternation:
		length = p.commonLength(n.Subs, depth)
	case Conditional:
		if n.Subs[0].Kind != Fail {
			length = p.commonLength(n.Subs[1:], depth)
		}
	case Repeat:
		if n.Min != n.Max && n.Subs[0].Kind != Look {
			p.fail(variableLength)
		}
		length = n.Min * p.length(n.Subs[0], depth+1)
	case Reference, Call:
		if len(n.Groups) > 1 || n.Groups[0] == 0 || n.Kind == Reference && p.flags.Has(UnsetReferencesMatch) {
			p.fail(variableLength)
		}
		length = p.length(p.tree.Groups[n.Groups[0]].Node, depth+1)
	case Grapheme:
		p.fail(variableLength)
	}
	if length > maxCount {
		p.fail("lookbehind assertion is too long")
	}
	return length
}

func (p *parser) commonLength(branches []*Node, depth int) int {
	length := p.length(branches[0], depth+1)
	for _, branch := range branches[1:] {
		if p.length(branch, depth+1) != length {
			p.fail(variableLength)
		}
	}
	return length
}
