package markup

import (
	"strconv"
	"strings"
	"unicode/utf8"

	tokens "golang.org/x/net/html"

	"github.com/durableclause/durableclause/engine/term"
)

const maxEntityDepth = 32

// allowanceFor keeps a small document from growing into a huge one.
func allowanceFor(source string) int {
	const base, perByte = 1 << 20, 4
	return base + perByte*len(source)
}

func (r *xmlReader) expandBy(bytes int) {
	r.m.Charge(bytes)
	r.m.Spend(bytes / 4)
	r.allowance -= 1 + bytes
	if r.allowance < 0 || len(r.suspended) > maxEntityDepth {
		panic(r.m.Explain(r.m.ResourceError("entity_expansion"), "the document's entities contain themselves, or make it too large"))
	}
}

var predefinedEntities = map[string]string{"lt": "<", "gt": ">", "amp": "&", "quot": `"`, "apos": "'"}

// reference reads what starts with &, and returns the text that it stands for. For an entity that
// the document declares, it calls read on its value instead. What it cannot resolve stays as written.
func (r *xmlReader) reference(read func()) string {
	start := r.rest
	r.take(1)
	isNumber := r.accept("#")
	name := r.takeWhile(continuesName)
	isClosed := r.accept(";")
	written := start[:len(start)-len(r.rest)]
	if isNumber {
		if character, ok := characterNumbered(name); ok {
			return string(character)
		}
	} else if character, ok := predefinedEntities[name]; ok {
		return character
	}
	if !isClosed || name == "" {
		return written
	}
	if value, ok := r.entities[name]; ok && !isNumber {
		r.expandBy(len(value))
		r.reading(value, read)
		return ""
	}
	// Feeds use HTML's names, and formats such as JATS declare them in a DTD that is not fetched.
	// A result that ends in the rest of the name is from a shorter name, as &not is in &notable;.
	if characters := tokens.UnescapeString(written); !isNumber && !strings.HasSuffix(characters, written[len(written)-2:]) {
		return characters
	}
	r.complain(`entity "%s" does not exist`, strings.Trim(written, "&;"))
	return written
}

func characterNumbered(digits string) (rune, bool) {
	base := 10
	if digits != "" && (digits[0] == 'x' || digits[0] == 'X') {
		base = 16
		digits = digits[1:]
	}
	code, err := strconv.ParseInt(digits, base, 32)
	return rune(code), err == nil && code > 0 && utf8.ValidRune(rune(code))
}

// reading calls read with other text in place of the rest of the document.
func (r *xmlReader) reading(characters string, read func()) {
	r.suspended = append(r.suspended, r.rest)
	r.rest = characters
	read()
	last := len(r.suspended) - 1
	r.rest = r.suspended[last]
	r.suspended = r.suspended[:last]
}

func (r *xmlReader) attributeValue(written string) string {
	if !strings.Contains(written, "&") {
		return blanksAsSpaces(written)
	}
	var value strings.Builder
	var read func()
	read = func() {
		for r.rest != "" {
			r.m.Spend(term.WorkPerGas)
			value.WriteString(blanksAsSpaces(r.takeWhile(func(b byte) bool { return b != '&' })))
			if r.rest != "" {
				value.WriteString(r.reference(read))
			}
		}
	}
	r.reading(written, read)
	return value.String()
}

var blanksAsSpaces = strings.NewReplacer("\t", " ", "\r", " ", "\n", " ").Replace

// withNumberedCharacters resolves the references such as &#38;, which an entity's value loses when it is declared.
func withNumberedCharacters(value string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(value, "&#")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		const longest = len("x0010FFFF;")
		digits, _, isClosed := strings.Cut(after[:min(len(after), longest)], ";")
		value = after
		if character, ok := characterNumbered(digits); ok && isClosed {
			out.WriteRune(character)
			value = after[len(digits)+1:]
		} else {
			out.WriteString("&#")
		}
	}
}
