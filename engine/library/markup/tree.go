package markup

import (
	"strings"

	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// tree builds the term from the tags and text that a reader finds.
type tree struct {
	m *machine.Machine
	*readOptions
	// open starts with the document itself.
	open []openElement
	// depths has the places in open of the elements of each name, so that no tag needs a search.
	depths map[string][]int
	// content is that of all the open elements, outermost first.
	content []term.Term
	// pending is the text since the last tag.
	pending []byte
	names   map[string]term.Term
}

type openElement struct {
	// tag is the name as written.
	tag        string
	name       term.Term
	attributes term.Term
	space      spacing
	holds      holding
	// start is where the element's part of tree.content begins.
	start int
}

// holding is what an element is known to hold, which decides whether white space between its children matters.
type holding uint8

const (
	unknownContent holding = iota
	onlyElements
	textAndElements
)

func newTree(m *machine.Machine, o *readOptions) *tree {
	document := openElement{space: o.space, holds: onlyElements}
	return &tree{m: m, readOptions: o, open: []openElement{document}, depths: map[string][]int{}, names: map[string]term.Term{}}
}

func (t *tree) current() *openElement { return &t.open[len(t.open)-1] }

func (t *tree) depth() int { return len(t.open) - 1 }

// depthOf returns the depth of the innermost open element with one of these tags, or 0.
func (t *tree) depthOf(tags ...string) (depth int) {
	for _, tag := range tags {
		if depths := t.depths[tag]; len(depths) > 0 {
			depth = max(depth, depths[len(depths)-1])
		}
	}
	return depth
}

// atom returns a name, of which a document has few, many times over.
func (t *tree) atom(name string) term.Term {
	const entryBytes = 64
	atom, ok := t.names[name]
	if !ok {
		t.m.Charge(entryBytes)
		atom = text.Atom.Excerpt(t.m, name)
		t.names[name] = atom
	}
	return atom
}

func (t *tree) attribute(name, value term.Term) term.Term { return t.m.New(term.Equals, name, value) }

// start opens an element. Without a spacing of its own it takes its parent's.
func (t *tree) start(element openElement) {
	t.m.Spend(3 * term.WorkPerGas)
	checkDepth(t.m, len(t.open))
	t.endText(false)
	if element.space == "" {
		element.space = t.current().space
	}
	element.start = len(t.content)
	t.depths[element.tag] = append(t.depths[element.tag], len(t.open))
	t.open = append(t.open, element)
}

// end closes the current element.
func (t *tree) end() {
	t.endText(true)
	element := t.current()
	node := t.m.New(ElementName, element.name, element.attributes, t.m.List(t.content[element.start:]...))
	t.content = append(t.content[:element.start], node)
	depths := t.depths[element.tag]
	t.depths[element.tag] = depths[:len(depths)-1]
	t.open = t.open[:t.depth()]
}

// endFrom closes the element at a depth above 0, and those inside it.
func (t *tree) endFrom(depth int) {
	for t.depth() >= depth {
		t.end()
	}
}

func (t *tree) finish() term.Term {
	t.endFrom(1)
	t.endText(true)
	return t.m.List(t.content...)
}

func (t *tree) addText(characters string) { t.pending = append(t.pending, characters...) }

// addInstruction takes what is between <? and >.
func (t *tree) addInstruction(inside string) {
	inside = strings.TrimSuffix(inside, "?")
	if rest, ok := strings.CutPrefix(inside, "xml"); ok && isBlank(rest[:min(len(rest), 1)]) {
		return
	}
	t.endText(false)
	t.content = append(t.content, t.m.New(instructionName, text.Atom.Excerpt(t.m, inside)))
}

// endText makes a node of the pending text. isLast says that the element ends here.
func (t *tree) endText(isLast bool) {
	if len(t.pending) == 0 {
		return
	}
	element := t.current()
	characters := string(t.pending)
	t.pending = t.pending[:0]
	if isBlank(characters) && t.dropsBlankText() {
		return
	}
	if element.space != preserveSpace && element.space != strictSpace {
		if len(t.content) == element.start {
			characters = strings.TrimPrefix(characters, "\n")
		}
		if isLast {
			characters = strings.TrimSuffix(characters, "\n")
		}
	}
	switch element.space {
	case defaultSpace:
		characters = collapseBlanks(t.m, characters)
	case removeSpace:
		characters = collapseBlanks(t.m, strings.Trim(characters, blanks))
	}
	if characters != "" {
		t.content = append(t.content, t.textForm.Make(t.m, characters))
	}
}

func (t *tree) dropsBlankText() bool {
	element := t.current()
	switch {
	case t.depth() == 0:
		return true
	case element.space == strictSpace:
		return false
	case element.space == preserveSpace:
		return element.holds == onlyElements
	}
	return element.holds != textAndElements
}

func collapseBlanks(m *machine.Machine, characters string) string {
	m.Spend(len(characters) / 2)
	out := make([]byte, 0, len(characters))
	for _, b := range []byte(characters) {
		if !isBlankByte(b) {
			out = append(out, b)
		} else if len(out) == 0 || out[len(out)-1] != ' ' {
			out = append(out, ' ')
		}
	}
	return string(out)
}

func isBlankByte(b byte) bool { return b == ' ' || b == '\n' || b == '\t' || b == '\r' }
