// Package uri is SWI-Prolog's library(uri) and library(url). It does not use net/url,
// which refuses many addresses that pages hold, and cannot tell an empty part from a missing one.
package uri

import (
	"embed"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

//go:embed *.pl
var sources embed.FS

// Part is this package's share of the library.
var Part = library.Part{Title: "Addresses", Define: define, Prolog: sources, Modules: []string{"uri", "url"}}

func define(l *machine.Library) {
	defineEncodings(l)
	if l.Version().Has(version.LibraryCorrections) {
		l.Define("uri_components", 2, uriComponents)
		l.Define("uri_authority_components", 2, authorityComponents)
		l.Define("uri_query_components", 2, queryComponents)
	}
	l.Define("uri_is_global", 1, func(m *machine.Machine, args []term.Term) bool { return referenceOf(m, args[0]).isGlobal() })
	l.Define("uri_resolve", 3, func(m *machine.Machine, args []term.Term) bool {
		return text.Atom.Give(m, args[2], referenceOf(m, args[0]).resolve(referenceOf(m, args[1])).String())
	})
	for _, form := range []struct {
		name     string
		escaping escaping
	}{
		{name: "uri_normalized", escaping: asURI},
		{name: "uri_normalized_iri", escaping: asIRI},
		{name: "iri_normalized", escaping: keepEscapes},
	} {
		l.Define(form.name, 2, func(m *machine.Machine, args []term.Term) bool {
			return text.Atom.Give(m, args[1], referenceOf(m, args[0]).normalized(m, form.escaping).String())
		})
	}
}

// argument returns the text of an argument, and pays for a few passes over it.
func argument(m *machine.Machine, t term.Term) string {
	written := text.Of(m, t)
	m.Spend(term.WorkPerGas + len(written)/2)
	return written
}

func referenceOf(m *machine.Machine, t term.Term) reference { return parseReference(argument(m, t)) }
