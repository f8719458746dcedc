// Package names is SWI-Prolog's libraries for matching names and words: isub, porter_stem, snowball and unicode.
package names

import (
	"embed"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
)

//go:embed *.pl
var sources embed.FS

// Part is this package's share of the library.
var Part = library.Part{
	Title:   "Matching names and words",
	Define:  define,
	Prolog:  sources,
	Modules: []string{"isub", "porter_stem", "snowball", "unicode"},
}

func define(l *machine.Library) {
	l.Define("isub", 4, isub)
	defineWords(l)
	defineSnowball(l)
	l.Define("unicode_map", 3, unicodeMap)
	l.Define("$unicode_property", 2, unicodeProperty)
}

// maxLength bounds the characters given to an algorithm whose cost is more than linear.
const maxLength = 10_000

func checkLength(m *machine.Machine, characters int) {
	if characters > maxLength {
		panic(m.Explain(m.ResourceError("text_length"), "a word to stem or a text to compare has more than 10,000 characters"))
	}
}
