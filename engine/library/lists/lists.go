// Package lists holds the predicates on lists and on the collections built
// from terms: pairs, ordered sets, trees, heaps and graphs.
package lists

import (
	"embed"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
)

//go:embed *.pl
var prolog embed.FS

// Part is the predicates on collections.
var Part = library.Part{
	Title: "Lists and collections",
	Define: func(l *machine.Library) {
		defineSequences(l)
		defineSorting(l)
		defineAssoc(l)
	},
	Prolog: prolog,
	Modules: []string{
		"lists", "apply", "apply_macros", "sort", "pairs", "ordsets", "oset", "assoc",
		"option", "ugraphs", "heaps", "rbtrees", "nb_set", "hashtable", "thread",
	},
}
