package markup

import (
	"slices"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/engine/term"
)

// declaration is what a DOCTYPE says of an element.
type declaration struct {
	holds   holding
	isEmpty bool
	// types has the type of each attribute, such as CDATA.
	types    map[string]string
	defaults []writtenAttribute
}

// readDoctype reads what follows <!. Only the declarations in the document count: no other file is read.
func (r *xmlReader) readDoctype() {
	if keyword := r.takeWhile(continuesName); !strings.EqualFold(keyword, "DOCTYPE") {
		r.complain(`Ignored the declaration "%s"`, keyword)
		r.takeThrough(">")
		return
	}
	r.takeWords("[>")
	if r.accept("[") {
		r.readDeclarations()
	}
	r.takeThrough(">")
}

func (r *xmlReader) readDeclarations() {
	for r.rest != "" && !r.accept("]") {
		r.m.Spend(2)
		switch {
		case r.accept("<!--"):
			r.takeThrough("-->")
		case r.accept("<?"):
			r.takeThrough("?>")
		case r.accept("<!"):
			if words := r.takeWords(">"); len(words) > 2 && !r.ignoreDoctype {
				r.declare(strings.ToUpper(words[0]), words[1], words[2:])
			}
		default:
			r.take(1)
		}
	}
}

// takeWords reads up to one of some marks. A quoted text or a group in brackets is one word, and keeps its first mark.
func (r *xmlReader) takeWords(marks string) (words []string) {
	const wordBytes = 32
	for {
		r.m.Charge(wordBytes)
		r.skipBlanks()
		switch {
		case r.rest == "" || strings.IndexByte(marks, r.rest[0]) >= 0:
			return words
		case r.atQuote():
			words = append(words, `"`+r.takeQuoted())
		case r.rest[0] == '(':
			words = append(words, r.takeWhile(func(b byte) bool { return b != ')' && b != '>' }))
			r.accept(")")
		default:
			words = append(words, r.takeWhile(func(b byte) bool { return !isBlankByte(b) && strings.IndexByte(marks, b) < 0 }))
		}
	}
}

func (r *xmlReader) declare(keyword, name string, words []string) {
	switch keyword {
	case "ENTITY":
		_, isKnown := r.entities[name]
		if value, isInternal := strings.CutPrefix(words[0], `"`); isInternal && !isKnown {
			r.entities[name] = withNumberedCharacters(value)
		}
	case "ELEMENT":
		r.declareContent(r.declarationOf(name), words)
	case "ATTLIST":
		r.declareAttributes(r.declarationOf(name), words)
	}
}

func (r *xmlReader) declarationOf(tag string) *declaration {
	const declarationBytes = 256
	tag = r.folded(tag)
	if r.declarations[tag] == nil {
		r.m.Charge(declarationBytes)
		r.declarations[tag] = &declaration{types: map[string]string{}}
	}
	return r.declarations[tag]
}

func (r *xmlReader) declareContent(d *declaration, words []string) {
	model := strings.ToUpper(strings.Join(words, " "))
	d.isEmpty = strings.HasSuffix(model, "EMPTY")
	if !d.isEmpty && (strings.HasPrefix(model, "O ") || strings.HasPrefix(model, "- O ")) {
		panic(r.m.Explain(r.m.DomainError("sgml_declaration", r.m.Atom(model)), "only HTML may leave out tags"))
	}
	switch {
	case strings.Contains(model, "%"):
		d.holds = unknownContent
	case strings.Contains(model, "CDATA") || strings.HasSuffix(model, "ANY"):
		d.holds = textAndElements
	default:
		d.holds = onlyElements
	}
}

// declareAttributes reads words that are in threes: a name, a type and a default.
func (r *xmlReader) declareAttributes(d *declaration, words []string) {
	words = slices.DeleteFunc(words, func(word string) bool { return word == "#FIXED" || word == "NOTATION" })
	for ; len(words) >= 3; words = words[3:] {
		name := r.folded(words[0])
		if _, isKnown := d.types[name]; isKnown {
			continue
		}
		d.types[name] = strings.ToUpper(words[1])
		checkAttributeCount(r.m, len(d.types))
		if value, hasDefault := strings.CutPrefix(words[2], `"`); hasDefault && r.useDefaults {
			d.defaults = append(d.defaults, writtenAttribute{name: name, value: r.attributeValue(value)})
		}
	}
}

func (r *xmlReader) withDefaults(d *declaration, written []writtenAttribute) []writtenAttribute {
	if len(d.defaults) == 0 {
		return written
	}
	given := map[string]bool{}
	for _, attribute := range written {
		given[attribute.name] = true
	}
	for _, attribute := range d.defaults {
		r.expandBy(len(attribute.name) + len(attribute.value))
		if !given[attribute.name] {
			written = append(written, attribute)
		}
	}
	return written
}

// typedValue returns an attribute's value as its declared type has it. The declaration may be nil.
func (r *xmlReader) typedValue(d *declaration, attribute writtenAttribute) term.Term {
	kind := ""
	if d != nil {
		kind = d.types[attribute.name]
	}
	word := func(token string) term.Term {
		if number, err := strconv.ParseInt(token, 10, 64); err == nil && r.numbersAsIntegers && strings.HasPrefix(kind, "NUMBER") {
			return term.Integer(number)
		}
		return r.valueForm.Excerpt(r.m, token)
	}
	switch kind {
	case "", "CDATA":
		return r.valueForm.Excerpt(r.m, attribute.value)
	case "NMTOKENS", "IDREFS", "ENTITIES", "NAMES", "NUMBERS", "NUTOKENS":
		var words []term.Term
		for token := range strings.FieldsSeq(attribute.value) {
			words = append(words, word(token))
		}
		return r.m.List(words...)
	}
	return word(strings.Trim(attribute.value, " "))
}
