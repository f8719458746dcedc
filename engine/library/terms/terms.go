// Package terms tests, compares, takes apart and builds terms, and holds the
// predicates about integers and random numbers.
package terms

import (
	"embed"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
)

//go:embed *.pl
var prolog embed.FS

// Part is the predicates on terms and numbers.
var Part = library.Part{
	Title: "Terms and numbers",
	Define: func(l *machine.Library) {
		defineTypeTests(l)
		defineComparison(l)
		defineStructure(l)
		defineVariables(l)
		defineFingerprints(l)
		defineNumbers(l)
	},
	Prolog:  prolog,
	Modules: []string{"terms", "occurs", "random", "varnumbers", "arithmetic", "prolog_code"},
}
