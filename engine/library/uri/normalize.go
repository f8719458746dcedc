package uri

import (
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
)

// escaping says what normalising does to percent escapes and to characters beyond ASCII.
type escaping uint8

const (
	asURI escaping = iota
	asIRI
	keepEscapes
)

// punctuation is what a component may hold unescaped.
type punctuation struct {
	// plain means the same when it is escaped, so it never is.
	plain string
	// delimiters mean something else when they are escaped, so they stay as written.
	delimiters string
}

var (
	inAuthority = punctuation{plain: "!$&'()*+,;=", delimiters: ":@[]"}
	inPath      = punctuation{plain: "!$&'()*+,;=@", delimiters: "/"}
	// inName is for the path of an address such as urn:isbn:1.
	inName     = punctuation{plain: inPath.plain, delimiters: "/:"}
	inQuery    = punctuation{plain: "!$'()*,/?@", delimiters: "&;=+"}
	inFragment = inQuery
)

func (r reference) normalized(m *machine.Machine, how escaping) reference {
	r.scheme.text = strings.ToLower(r.scheme.text)
	host := strings.LastIndexByte(r.authority.text, '@') + 1
	r.authority.text = how.apply(m, r.authority.text[:host]+strings.ToLower(r.authority.text[host:]), inAuthority)
	allowed := inPath
	if r.scheme.present && !r.authority.present {
		allowed = inName
	}
	r.path = removeDotSegments(how.apply(m, r.path, allowed))
	r.query.text = how.apply(m, r.query.text, inQuery)
	r.fragment.text = how.apply(m, r.fragment.text, inFragment)
	return r
}

func (how escaping) apply(m *machine.Machine, component string, allowed punctuation) string {
	m.Spend(len(component))
	unchanged := 0
	for unchanged < len(component) && (isKept(component[unchanged], allowed.plain) || isKept(component[unchanged], allowed.delimiters)) {
		unchanged++
	}
	if unchanged == len(component) {
		return component
	}
	m.Reserve(len("%00") * len(component))
	out := make([]byte, 0, len(component))
	for component != "" {
		var decoded []byte
		for how != keepEscapes && startsWithEscape(component) {
			decoded = append(decoded, escapedByte(component))
			component = component[len("%00"):]
		}
		if decoded != nil {
			for _, r := range text.DecodeBytes(m, decoded, true) {
				out = how.appendRune(out, r, allowed.plain)
			}
			continue
		}
		r, size := utf8.DecodeRuneInString(component)
		component = component[size:]
		if strings.ContainsRune(allowed.delimiters, r) || r == '%' && how != asURI {
			out = append(out, byte(r))
		} else {
			out = how.appendRune(out, r, allowed.plain)
		}
	}
	return string(out)
}

func (how escaping) appendRune(out []byte, r rune, plain string) []byte {
	if r >= utf8.RuneSelf && how != asURI {
		return utf8.AppendRune(out, r)
	}
	return appendEncoded(out, string(r), plain, upperHex)
}
