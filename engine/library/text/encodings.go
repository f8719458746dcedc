package text

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

func defineEncodings(l *machine.Library) {
	l.Define("uri_encoded", 3, func(m *machine.Machine, args []term.Term) bool {
		component := library.AtomName(m, args[0])
		kept, ok := keptInURI[component]
		if !ok {
			panic(m.DomainError("uri_component", args[0]))
		}
		if term.IsVar(args[1]) {
			return m.Unify(args[1], m.Atom(percentDecoded(m, Of(m, args[2]), component == "query_value")))
		}
		return Atom.Give(m, args[2], percentEncoded(m, Of(m, args[1]), kept, strings.ToUpper(hexDigits)))
	})
	l.Define("www_form_encode", 2, func(m *machine.Machine, args []term.Term) bool {
		if term.IsVar(args[0]) {
			return m.Unify(args[0], m.Atom(percentDecoded(m, Of(m, args[1]), true)))
		}
		return Atom.Give(m, args[1], strings.ReplaceAll(percentEncoded(m, Of(m, args[0]), "", hexDigits), "%0a", "%0D%0A"))
	})
	l.Define("base64_encoded", 3, base64Encoded)
	l.Define("$utf8_bytes", 2, func(m *machine.Machine, args []term.Term) bool {
		if term.IsVar(args[0]) {
			return m.Unify(args[0], Codes.Make(m, decodeBytes(m, latin1Bytes(m, Of(m, args[1])), true)))
		}
		return m.Unify(args[1], Codes.Make(m, decodeBytes(m, []byte(Of(m, args[0])), false)))
	})
}

// keptInURI is the punctuation that each part of a URI may hold as it is, besides -._~.
var keptInURI = map[string]string{
	"query_value": "!$'()*,/?@",
	"fragment":    "!$&'()*+,/:;=?@",
	"path":        "!$&'()*+,/;=@",
	"segment":     "!$&'()*+,;=@",
}

func percentEncoded(m *machine.Machine, text, kept, digits string) string {
	m.Reserve(len("%00") * len(text))
	m.Spend(len(text))
	kept += "-._~"
	var out []byte
	for _, b := range []byte(text) {
		if r := rune(b); isASCII(r) && (isAlnum(r) || strings.ContainsRune(kept, r)) {
			out = append(out, b)
		} else {
			out = append(out, '%', digits[b>>4], digits[b&0xf])
		}
	}
	return string(out)
}

func percentDecoded(m *machine.Machine, text string, plusIsSpace bool) string {
	m.Spend(2 * len(text))
	var out []byte
	for i := 0; i < len(text); i++ {
		b := text[i]
		if b == '%' && i+2 < len(text) {
			if decoded, err := hex.DecodeString(text[i+1 : i+3]); err == nil {
				b = decoded[0]
				i += 2
			}
		} else if b == '+' && plusIsSpace {
			b = ' '
		}
		out = append(out, b)
	}
	return decodeBytes(m, out, true)
}

// decodeBytes reads bytes as ISO Latin-1, but for those that are UTF-8 if that is asked for.
func decodeBytes(m *machine.Machine, data []byte, asUTF8 bool) string {
	m.Spend(len(data))
	var out []byte
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if !asUTF8 || size == 1 {
			r = rune(data[0])
			size = 1
		}
		out = utf8.AppendRune(out, r)
		data = data[size:]
	}
	return string(out)
}

func latin1Bytes(m *machine.Machine, text string) (data []byte) {
	m.Spend(len(text))
	for _, r := range text {
		if r > 0xff {
			panic(m.Explain(m.RepresentationError("encoding"), "a character does not fit in a byte; base64_encoded/3 uses UTF-8"))
		}
		data = append(data, byte(r))
	}
	return data
}

func base64Encoded(m *machine.Machine, args []term.Term) bool {
	form := String
	encoding := base64.StdEncoding
	padded := true
	asUTF8 := true
	for name, value := range Options(m, args[2]) {
		switch word, _ := term.AtomText(value); {
		case name == "as" && word == "atom":
			form = Atom
		case name == "charset" && word == "url":
			encoding = base64.URLEncoding
		case name == "padding":
			padded = Bool(m, value)
		case name == "encoding":
			asUTF8 = word == "utf8"
		}
	}
	if !padded {
		encoding = encoding.WithPadding(base64.NoPadding)
	}
	if !term.IsVar(args[0]) {
		text := Of(m, args[0])
		m.Charge(2 * len(text))
		data := []byte(text)
		if !asUTF8 {
			data = latin1Bytes(m, text)
		}
		return form.Give(m, args[1], encoding.EncodeToString(data))
	}
	encoded := Of(m, args[1])
	m.Spend(len(encoded))
	if padded && len(encoded)%4 != 0 && !strings.Contains(encoded, "\n") {
		return false
	}
	data, err := encoding.DecodeString(encoded)
	if err != nil {
		panic(m.Explain(m.Error("syntax_error", m.Atom("base64")), err.Error()))
	}
	return m.Unify(args[0], form.Make(m, decodeBytes(m, data, asUTF8)))
}
