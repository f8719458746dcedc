package uri

import (
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

const (
	upperHex = "0123456789ABCDEF"
	lowerHex = "0123456789abcdef"
)

// keptIn is the punctuation that uri_encoded/3 leaves as it is, besides -._~.
var keptIn = map[string]string{
	"query_value": inQuery.plain,
	"fragment":    "!$&'()*+,/:;=?@",
	"path":        inPath.plain + "/",
	"segment":     inPath.plain,
}

func defineEncodings(l *machine.Library) {
	l.Define("uri_encoded", 3, func(m *machine.Machine, args []term.Term) bool {
		component := library.AtomName(m, args[0])
		kept, ok := keptIn[component]
		if !ok {
			panic(m.DomainError("uri_component", args[0]))
		}
		if term.IsVar(args[1]) {
			return m.Unify(args[1], m.Atom(percentDecoded(m, text.Of(m, args[2]), component == "query_value")))
		}
		return text.Atom.Give(m, args[2], percentEncoded(m, text.Of(m, args[1]), kept, upperHex))
	})
	l.Define("www_form_encode", 2, func(m *machine.Machine, args []term.Term) bool {
		if term.IsVar(args[0]) {
			return m.Unify(args[0], m.Atom(percentDecoded(m, text.Of(m, args[1]), true)))
		}
		return text.Atom.Give(m, args[1], strings.ReplaceAll(percentEncoded(m, text.Of(m, args[0]), "", lowerHex), "%0a", "%0D%0A"))
	})
	// '$url_encoded'(+Text, +Kept, -Encoded) escapes as library(url) does, in lower case.
	l.Define("$url_encoded", 3, func(m *machine.Machine, args []term.Term) bool {
		return text.Atom.Give(m, args[2], percentEncoded(m, text.Of(m, args[0]), text.Of(m, args[1]), lowerHex))
	})
	// '$is_url_text'(+Text) is true if nothing in Text needs an escape.
	l.Define("$is_url_text", 1, func(m *machine.Machine, args []term.Term) bool {
		written := argument(m, args[0])
		for i := range len(written) {
			if !isKept(written[i], "!#$&'()*+,/:;=?@[]") && !startsWithEscape(written[i:]) {
				return false
			}
		}
		return true
	})
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func isKept(b byte, kept string) bool {
	return isAlphanumeric(rune(b)) || strings.IndexByte("-._~", b) >= 0 || strings.IndexByte(kept, b) >= 0
}

func percentEncoded(m *machine.Machine, plain, kept, digits string) string {
	m.Reserve(len("%00") * len(plain))
	m.Spend(len(plain))
	return string(appendEncoded(nil, plain, kept, digits))
}

func appendEncoded(out []byte, plain, kept, digits string) []byte {
	for _, b := range []byte(plain) {
		if isKept(b, kept) {
			out = append(out, b)
		} else {
			out = append(out, '%', digits[b>>4], digits[b&0xf])
		}
	}
	return out
}

func startsWithEscape(encoded string) bool {
	return len(encoded) >= len("%00") && encoded[0] == '%' && strings.Trim(encoded[1:3], upperHex+"abcdef") == ""
}

func escapedByte(encoded string) byte {
	b, _ := strconv.ParseUint(encoded[1:3], 16, 8)
	return byte(b)
}

func percentDecoded(m *machine.Machine, encoded string, plusIsSpace bool) string {
	m.Spend(2 * len(encoded))
	out := make([]byte, 0, len(encoded))
	for i := 0; i < len(encoded); i++ {
		b := encoded[i]
		if startsWithEscape(encoded[i:]) {
			b = escapedByte(encoded[i:])
			i += 2
		} else if b == '+' && plusIsSpace {
			b = ' '
		}
		out = append(out, b)
	}
	return text.DecodeBytes(m, out, true)
}
