package text

import (
	"encoding/base32"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

func defineEncodings(l *machine.Library) {
	l.Define("base64_encoded", 3, base64Encoded)
	l.Define("base32", 2, base32Encoded)
	l.Define("string_bytes", 3, stringBytes)
	l.Define("$utf8_bytes", 2, func(m *machine.Machine, args []term.Term) bool {
		if term.IsVar(args[0]) {
			return m.Unify(args[0], Codes.Make(m, DecodeBytes(m, latin1Bytes(m, Of(m, args[1])), true)))
		}
		return m.Unify(args[1], Codes.Make(m, DecodeBytes(m, []byte(Of(m, args[0])), false)))
	})
}

// DecodeBytes reads bytes as ISO Latin-1, but for those that are UTF-8 if that is asked for.
func DecodeBytes(m *machine.Machine, data []byte, asUTF8 bool) string {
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

// stringBytes is string_bytes(?String, ?Bytes, +Encoding).
func stringBytes(m *machine.Machine, args []term.Term) bool {
	name := library.AtomName(m, args[2])
	asUTF8 := name == "utf8" || name == "text"
	if !asUTF8 && name != "iso_latin_1" && name != "octet" {
		unknown := m.DomainError("encoding", args[2])
		if m.Version.Has(version.ErrorContexts) {
			unknown = m.Explain(unknown, "the encodings are utf8, text, iso_latin_1 and octet")
		}
		panic(unknown)
	}
	if term.IsVar(args[0]) {
		return m.Unify(args[0], m.String(DecodeBytes(m, latin1Bytes(m, Of(m, args[1])), asUTF8)))
	}
	text := Of(m, args[0])
	data := []byte(text)
	if !asUTF8 {
		data = latin1Bytes(m, text)
	}
	return m.Unify(args[1], Codes.Make(m, DecodeBytes(m, data, false)))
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

var base64Options = library.Options{
	Predicate: "base64_encoded",
	Supported: "as(atom|string) charset(classic|url) padding(Bool) encoding(utf8|iso_latin_1|octet)",
}

func base64Encoded(m *machine.Machine, args []term.Term) bool {
	form := String
	encoding := base64.StdEncoding
	padded := true
	asUTF8 := true
	for name, value := range base64Options.Read(m, args[2]) {
		switch word, _ := term.AtomText(value); {
		case name == "as" && word == "atom":
			form = Atom
		case name == "charset" && word == "url":
			encoding = base64.URLEncoding
		case name == "padding":
			padded = library.Bool(m, value)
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
	return m.Unify(args[0], form.Make(m, DecodeBytes(m, data, asUTF8)))
}

func base32Encoded(m *machine.Machine, args []term.Term) bool {
	if !term.IsVar(args[0]) {
		plain := latin1Bytes(m, Of(m, args[0]))
		m.Charge(2 * len(plain))
		return Atom.Give(m, args[1], base32.StdEncoding.EncodeToString(plain))
	}
	encoded := Of(m, args[1])
	m.Spend(len(encoded))
	data, err := base32.StdEncoding.DecodeString(encoded)
	if err != nil {
		panic(m.Explain(m.Error("syntax_error", m.Atom("base32")), err.Error()))
	}
	return m.Unify(args[0], m.Atom(DecodeBytes(m, data, false)))
}
