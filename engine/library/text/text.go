// Package text is the library's predicates on atoms, strings and characters,
// and the conversions between terms and Go strings that other parts share.
package text

import (
	"embed"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
)

//go:embed *.pl
var sources embed.FS

// Part is this package's share of the library.
var Part = library.Part{
	Title:   "Text",
	Define:  define,
	Prolog:  sources,
	Modules: []string{"strings", "ctypes", "base32", "base64", "utf8", "md5", "sha", "crypto", "uuid"},
}

func define(l *machine.Library) {
	defineConversions(l)
	defineJoining(l)
	defineParts(l)
	defineCharacterTypes(l)
	defineTerms(l)
	defineSettings(l)
	defineFileNames(l)
	defineEncodings(l)
	l.Define("$digest", 5, digest)
	defineStrings(l)
}
