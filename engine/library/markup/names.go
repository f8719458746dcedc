package markup

import (
	standard "encoding/xml"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

const anyCharacter = unicode.MaxRune

func defineNames(l *machine.Library) {
	quoting := func(special string) machine.Builtin {
		return func(m *machine.Machine, args []term.Term) bool {
			plain := text.Of(m, args[0])
			quoted := escaped(m, plain, special, highestIn(m, args[2]))
			if quoted == plain {
				return m.Unify(args[1], args[0])
			}
			return text.Atom.Give(m, args[1], quoted)
		}
	}
	l.Define("xml_quote_cdata", 3, quoting("<>&"))
	l.Define("xml_quote_attribute", 3, quoting(`<>&"`))
	l.Define("xml_name", 2, func(m *machine.Machine, args []term.Term) bool {
		name, _ := term.Text(args[0])
		highest := highestIn(m, args[1])
		m.Spend(len(name))
		return isName(name) && !strings.ContainsFunc(name, func(r rune) bool { return r > highest })
	})
	l.Define("iri_xml_namespace", 3, splitIRI)
	class := func(name string, has func(rune) bool) {
		l.Define(name, 1, func(m *machine.Machine, args []term.Term) bool { return has(text.Rune(m, args[0])) })
	}
	class("xml_basechar", func(r rune) bool { return isNameStart(r) && r != '_' && r != ':' && !isIdeographic(r) })
	class("xml_ideographic", isIdeographic)
	class("xml_digit", func(r rune) bool { return isNamePart(r) && unicode.IsDigit(r) })
	class("xml_extender", isExtender)
	class("xml_combining_char", func(r rune) bool {
		return r >= utf8.RuneSelf && isNamePart(r) && !isNameStart(r) && !unicode.IsDigit(r) && !isExtender(r)
	})
}

// highestIn returns the highest character that an encoding has.
func highestIn(m *machine.Machine, encoding term.Term) rune {
	switch library.AtomName(m, encoding) {
	case "ascii":
		return unicode.MaxASCII
	case "iso_latin_1":
		return unicode.MaxLatin1
	case "utf8", "unicode", "unicode_be", "unicode_le":
		return anyCharacter
	}
	panic(m.DomainError("encoding", encoding))
}

var escapes = [utf8.RuneSelf]string{'<': "&lt;", '>': "&gt;", '&': "&amp;", '"': "&quot;", '\t': "&#x9;", '\n': "&#xA;", '\r': "&#xD;"}

// escaped writes the special characters, and those above highest, as references.
func escaped(m *machine.Machine, characters, special string, highest rune) string {
	m.Spend(1 + len(characters)/4)
	if highest == anyCharacter && !strings.ContainsAny(characters, special) {
		return characters
	}
	m.Spend(len(characters))
	m.Reserve(len("&quot;") * len(characters))
	var out strings.Builder
	for _, r := range characters {
		switch {
		case r > highest:
			out.WriteString("&#" + strconv.Itoa(int(r)) + ";")
		case strings.ContainsRune(special, r):
			out.WriteString(escapes[r])
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// isName asks encoding/xml, which has the tables of XML 1.0 but shows them only by refusing a bad target.
func isName(name string) bool {
	return standard.NewEncoder(io.Discard).EncodeToken(standard.ProcInst{Target: name}) == nil
}

func isNameStart(r rune) bool {
	if r < utf8.RuneSelf {
		return startsName(byte(r))
	}
	return isName(string(r))
}

func isNamePart(r rune) bool {
	if r < utf8.RuneSelf {
		return continuesName(byte(r))
	}
	return isName("a" + string(r))
}

func isIdeographic(r rune) bool {
	return 0x4E00 <= r && r <= 0x9FA5 || r == 0x3007 || 0x3021 <= r && r <= 0x3029
}

func isExtender(r rune) bool {
	return strings.ContainsRune("\u00B7\u02D0\u02D1\u0387\u0640\u0E46\u0EC6\u3005\u3031\u3032\u3033\u3034\u3035\u309D\u309E\u30FC\u30FD\u30FE", r)
}

// splitIRI cuts an IRI before the longest XML name that it ends in.
func splitIRI(m *machine.Machine, args []term.Term) bool {
	iri := text.Of(m, args[0])
	m.Spend(len(iri) * term.WorkPerGas)
	front := strings.TrimRightFunc(iri, func(r rune) bool { return r != ':' && isNamePart(r) })
	local := strings.TrimLeftFunc(iri[len(front):], func(r rune) bool { return !isNameStart(r) })
	return m.Unify(args[1], text.Atom.Excerpt(m, iri[:len(iri)-len(local)])) && m.Unify(args[2], text.Atom.Excerpt(m, local))
}
