package pattern

import "slices"

const unclosedGroup = "missing closing parenthesis"

// lookOpeners are the ways to open a look-around, after the parenthesis.
var lookOpeners = []struct {
	spellings       []string
	behind, negated bool
}{
	{spellings: []string{"?=", "*pla:", "*positive_lookahead:"}},
	{spellings: []string{"?!", "*nla:", "*negative_lookahead:"}, negated: true},
	{spellings: []string{"?<=", "*plb:", "*positive_lookbehind:"}, behind: true},
	{spellings: []string{"?<!", "*nlb:", "*negative_lookbehind:"}, behind: true, negated: true},
}

// group reads what follows an opening parenthesis. It returns nil for a setting such as (?i).
func (p *parser) group() *Node {
	if look := p.look(); look != nil {
		return look
	}
	switch {
	case p.accept("?>"), p.accept("*atomic:"):
		return &Node{Kind: Atomic, Subs: []*Node{p.plainGroup()}}
	case p.rest != "*" && !p.at("*)") && p.accept("*"):
		return p.verb()
	case p.accept("?"):
		return p.extendedGroup()
	case p.flags.Has(NoAutoCapture):
		return p.plainGroup()
	}
	return p.capture("")
}

// extendedGroup reads what follows (?.
func (p *parser) extendedGroup() *Node {
	switch {
	case p.at("*"), p.at("<*"):
		p.unsupported("a look-around that is not atomic")
	case p.at("C"):
		p.unsupported("a callout")
	case p.accept("|"):
		return sequenceOf(oneOf(p.body(true)))
	case p.accept("("):
		return p.conditional()
	case p.accept("<"), p.accept("P<"):
		return p.capture(p.name(">"))
	case p.accept("'"):
		return p.capture(p.name("'"))
	case p.accept("P="):
		return p.refer(Reference, target{name: p.name(")")})
	case p.accept("&"), p.accept("P>"):
		return p.refer(Call, target{name: p.name(")")})
	case p.accept("P"):
		p.fail("unrecognized character after (?P")
	case p.accept("R"):
		p.expect(")", "(?R (recursive pattern call) must be followed by a closing parenthesis")
		return p.refer(Call, target{})
	case p.atGroupNumber():
		call := p.refer(Call, target{number: p.groupNumber()})
		p.expect(")", unclosedGroup)
		return call
	}
	return p.flagGroup()
}

// body reads the alternatives of a group, and its closing parenthesis. Flags set inside it end there.
func (p *parser) body(sameNumbers bool) []*Node {
	p.depth++
	if p.depth > maxNesting {
		p.fail("parentheses are too deeply nested")
	}
	outside := p.flags
	branches := p.branches(sameNumbers)
	p.expect(")", unclosedGroup)
	p.flags = outside
	p.depth--
	return branches
}

func (p *parser) plainGroup() *Node { return oneOf(p.body(false)) }

func (p *parser) capture(name string) *Node {
	p.lastGroup++
	if p.lastGroup > maxCount {
		p.fail("too many capturing groups (maximum 65535)")
	}
	node := &Node{Kind: Capture, Number: p.lastGroup}
	if node.Number == len(p.tree.Groups) {
		p.tree.Groups = append(p.tree.Groups, Group{Node: node})
	}
	if name != "" {
		p.nameGroup(node.Number, name)
	}
	node.Subs = []*Node{p.plainGroup()}
	return node
}

func (p *parser) nameGroup(number int, name string) {
	group := &p.tree.Groups[number]
	switch {
	case group.Name == name:
		return
	case group.Name != "":
		p.fail("different names for subpatterns of the same number are not allowed")
	case p.numbersByName[name] != nil && !p.flags.Has(DuplicateNames):
		p.fail("two named subpatterns have the same name (PCRE2_DUPNAMES not set)")
	}
	group.Name = name
	p.numbersByName[name] = append(p.numbersByName[name], number)
}

// look reads a look-around, and returns nil if none is next.
func (p *parser) look() *Node {
	for _, opener := range lookOpeners {
		if !slices.ContainsFunc(opener.spellings, p.accept) {
			continue
		}
		node := &Node{Kind: Look, Behind: opener.behind, Negated: opener.negated}
		if node.Behind {
			p.lookBehinds = append(p.lookBehinds, lookBehind{node: node, rest: p.rest})
		}
		p.looks++
		node.Subs = p.body(false)
		p.looks--
		return node
	}
	return nil
}

var flagLetters = map[rune]Flags{
	'i': Caseless, 'm': Multiline, 's': DotAll, 'x': Extended, 'n': NoAutoCapture, 'J': DuplicateNames, 'U': Ungreedy,
}

// flagGroup reads the rest of (?flags) or (?flags:...).
func (p *parser) flagGroup() *Node {
	outside := p.flags
	isReset := p.accept("^")
	if isReset {
		p.flags &^= Caseless | Multiline | DotAll | Extended | ExtendedMore | NoAutoCapture
	}
	for on := true; !p.atOneOf(":)"); {
		switch {
		case p.rest == "":
			p.fail(unclosedGroup)
		case p.accept("-"):
			if isReset || !on {
				p.fail("invalid hyphen in option setting")
			}
			on = false
		case p.accept("xx"):
			p.flags = p.flags.With(Extended|ExtendedMore, on)
		default:
			p.setFlag(flagLetters[p.next()], on)
		}
	}
	if p.next() == ')' {
		return nil
	}
	node := p.plainGroup()
	p.flags = outside
	return node
}

func (p *parser) setFlag(flag Flags, on bool) {
	switch flag {
	case 0:
		p.fail("unrecognized character after (? or (?-")
	case Extended:
		p.flags &^= ExtendedMore
	}
	p.flags = p.flags.With(flag, on)
}

// conditional reads what follows (?(.
func (p *parser) conditional() *Node {
	isDefinition := p.accept("DEFINE)")
	condition := &Node{Kind: Fail}
	if !isDefinition {
		condition = p.condition()
	}
	branches := p.body(false)
	switch {
	case isDefinition && len(branches) > 1:
		p.fail("DEFINE subpattern contains more than one branch")
	case len(branches) > 2:
		p.fail("conditional subpattern contains more than two branches")
	case len(branches) == 1:
		branches = append(branches, sequenceOf())
	}
	return &Node{Kind: Conditional, Subs: []*Node{condition, branches[0], branches[1]}}
}

func (p *parser) condition() *Node {
	if look := p.look(); look != nil {
		return look
	}
	var condition *Node
	switch {
	case p.rest == "":
		p.fail(unclosedGroup)
	case p.atOneOf("?*"):
		p.fail("assertion expected after (?( or (?(?C)")
	case p.at("VERSION>"), p.at("VERSION="):
		p.unsupported("a condition on the version")
	case p.atGroupNumber():
		condition = p.refer(IsSet, target{number: p.groupNumber()})
	case p.accept("<"):
		condition = p.refer(IsSet, target{name: p.name(">")})
	case p.accept("'"):
		condition = p.refer(IsSet, target{name: p.name("'")})
	case p.accept("R&"):
		return p.refer(InCall, target{name: p.name(")")})
	default:
		return p.refer(IsSet, target{name: p.name(")"), mayNameCall: true})
	}
	p.expect(")", "missing closing parenthesis for condition")
	return condition
}
