package markup

import (
	"fmt"
	"strings"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/internal/clip"
)

// xmlReader is written by hand because encoding/xml stops at the first stray < or control
// character, which real feeds hold, and reads neither a DOCTYPE's entities nor its defaults.
type xmlReader struct {
	*tree
	// rest is what is left of the document, or of the entity that is being read.
	rest string
	// suspended holds the texts that are being read around rest, the document first.
	suspended []string
	// source is the document. line is the number of the line at its offset counted.
	source        string
	line, counted int
	errors        int

	declarations map[string]*declaration
	// allowance is how many more bytes entities and default attributes may add.
	allowance int
	scope     scope
}

type writtenAttribute struct{ name, value string }

func readXML(t *tree, source string) {
	r := &xmlReader{
		tree:         t,
		rest:         source,
		source:       source,
		line:         t.firstLine,
		declarations: map[string]*declaration{},
		allowance:    allowanceFor(source),
		scope:        newScope(t.prefixes),
	}
	r.readContent()
	r.endOmitted(0)
}

// complain reports a fault that the reader goes on from, unless there have been too many.
func (r *xmlReader) complain(format, culprit string) {
	const shown = 40
	r.m.Spend(2 * term.WorkPerGas)
	r.errors++
	isOver := r.maxErrors >= 0 && r.errors > r.maxErrors
	if r.quiet && !isOver {
		return
	}
	message := fmt.Sprintf(format, clip.Text(culprit, shown))
	switch {
	case !isOver:
		warning := fmt.Sprintf("Warning: %s: %s\n", r.position(), message)
		r.m.Charge(len(warning))
		library.Env.Of(r.m).Print(warning, true)
	case r.maxErrors == 0:
		panic(r.m.Explain(r.m.Error("syntax_error", r.m.Atom(message)), r.position()))
	default:
		panic(r.m.Explain(r.m.Error("limit_exceeded", r.m.Atom("max_errors"), term.Integer(r.maxErrors)), r.position()+": "+message))
	}
}

func (r *xmlReader) position() string {
	offset := len(r.source) - len(r.rest)
	if len(r.suspended) > 0 {
		offset = len(r.source) - len(r.suspended[0])
	}
	r.line += strings.Count(r.source[r.counted:offset], "\n")
	r.counted = offset
	if r.file != "" {
		return fmt.Sprintf("%s:%d", r.file, r.line)
	}
	return fmt.Sprintf("line %d of the XML", r.line)
}

func (r *xmlReader) accept(token string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, token)
	return found
}

func (r *xmlReader) take(bytes int) string {
	taken := r.rest[:bytes]
	r.rest = r.rest[bytes:]
	return taken
}

func (r *xmlReader) takeWhile(wanted func(byte) bool) string {
	end := 0
	for end < len(r.rest) && wanted(r.rest[end]) {
		end++
	}
	return r.take(end)
}

func (r *xmlReader) skipBlanks() { r.takeWhile(isBlankByte) }

// takeThrough returns the text before a closing mark, and reads the mark too.
func (r *xmlReader) takeThrough(mark string) string {
	taken, rest, found := strings.Cut(r.rest, mark)
	r.rest = rest
	if !found {
		r.complain("The text ends before %s", mark)
	}
	return taken
}

// startsName lets in all that is beyond ASCII, so that a name ends where a character does.
func startsName(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || b == '_' || b == ':' || b >= 0x80
}

func continuesName(b byte) bool { return startsName(b) || '0' <= b && b <= '9' || b == '-' || b == '.' }

func (r *xmlReader) takeName() string { return r.folded(r.takeWhile(continuesName)) }

// folded returns a name in lower case if the dialect ignores case.
func (r *xmlReader) folded(name string) string {
	if r.dialect == sgml {
		return strings.ToLower(name)
	}
	return name
}

func (r *xmlReader) atQuote() bool { return r.rest != "" && (r.rest[0] == '"' || r.rest[0] == '\'') }

func (r *xmlReader) takeQuoted() string { return r.takeThrough(r.take(1)) }

func (r *xmlReader) readContent() {
	for r.rest != "" {
		r.m.Spend(term.WorkPerGas)
		switch {
		case r.rest[0] == '&':
			r.addText(r.reference(r.readContent))
		case r.rest[0] != '<':
			r.readText()
		case len(r.rest) > 1 && startsName(r.rest[1]):
			r.take(1)
			r.readStartTag()
		case r.accept("</"):
			r.readEndTag()
		case r.accept("<![CDATA["):
			r.addText(r.takeThrough("]]>"))
		case r.accept("<!--"):
			r.takeThrough("-->")
		case r.accept("<!"):
			r.readDoctype()
		case r.accept("<?"):
			r.readInstruction()
		default:
			r.addText(r.take(1))
		}
	}
}

func (r *xmlReader) readText() {
	characters := r.takeWhile(func(b byte) bool { return b != '<' && b != '&' })
	if r.depth() == 0 && !isBlank(characters) {
		r.complain(`#PCDATA ("%s") not allowed here`, strings.Trim(characters, blanks))
	}
	r.addText(characters)
}

func (r *xmlReader) readInstruction() {
	if r.dialect == sgml {
		r.addInstruction(r.takeThrough(">"))
		return
	}
	r.addInstruction(r.takeThrough("?>"))
}

func (r *xmlReader) readStartTag() {
	tag := r.takeName()
	var written []writtenAttribute
	for {
		r.m.Spend(term.WorkPerGas)
		r.skipBlanks()
		switch {
		case r.accept(">"):
			r.startElement(tag, written, false)
			return
		case r.accept("/>"):
			r.startElement(tag, written, true)
			return
		case r.rest == "" || r.rest[0] == '<':
			r.complain(`The start-tag for "%s" is not closed`, tag)
			r.startElement(tag, written, false)
			return
		case continuesName(r.rest[0]):
			written = append(written, r.readAttribute())
			checkAttributeCount(r.m, len(written))
		default:
			r.complain(`Ignored "%s" in a start-tag`, r.take(1))
		}
	}
}

func (r *xmlReader) readAttribute() writtenAttribute {
	name := r.takeName()
	r.skipBlanks()
	if !r.accept("=") {
		r.complain(`The attribute "%s" has no value`, name)
		return writtenAttribute{name: name}
	}
	r.skipBlanks()
	if r.atQuote() {
		return writtenAttribute{name: name, value: r.attributeValue(r.takeQuoted())}
	}
	if r.dialect == xml {
		r.complain(`The value of "%s" has no quotes`, name)
	}
	end := 0
	for end < len(r.rest) && !isBlankByte(r.rest[end]) && r.rest[end] != '>' && !strings.HasPrefix(r.rest[end:], "/>") {
		end++
	}
	return writtenAttribute{name: name, value: r.attributeValue(r.take(end))}
}

func (r *xmlReader) startElement(tag string, written []writtenAttribute, isEmpty bool) {
	element := openElement{tag: tag}
	declared := r.declarations[tag]
	if declared != nil {
		element.holds = declared.holds
		written = r.withDefaults(declared, written)
		isEmpty = isEmpty || declared.isEmpty && r.dialect == sgml
	}
	if r.namespaces {
		r.scope.enter()
		r.declarePrefixes(written)
	}
	element.name = r.qualified(tag, true)
	attributes := make([]term.Term, len(written))
	for i, attribute := range written {
		if space := spacing(attribute.value); attribute.name == "xml:space" && (space == preserveSpace || space == defaultSpace) {
			element.space = space
		}
		attributes[i] = r.attribute(r.qualified(attribute.name, r.qualifyAttributes), r.typedValue(declared, attribute))
	}
	element.attributes = r.m.List(attributes...)
	r.start(element)
	if isEmpty {
		r.endElement()
	}
}

func (r *xmlReader) endElement() {
	r.end()
	if r.namespaces {
		r.scope.leave()
	}
}

func (r *xmlReader) readEndTag() {
	tag := r.takeName()
	r.takeThrough(">")
	depth := r.depthOf(tag)
	if depth == 0 {
		r.complain(`Ignored end-tag for "%s" which is not open`, tag)
		r.endText(false)
		return
	}
	r.endOmitted(depth)
	r.endElement()
}

// endOmitted closes the elements that are open below a depth.
func (r *xmlReader) endOmitted(depth int) {
	for r.depth() > depth {
		r.complain(`Inserted omitted end-tag for "%s"`, r.current().tag)
		r.endElement()
	}
}
