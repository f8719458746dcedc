// Package control holds the predicates that run other goals: all solutions,
// aggregates, cleanup, lambdas, coroutines, limits, and the checks that throw errors.
package control

import (
	"embed"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
)

//go:embed *.pl
var prolog embed.FS

// Part is the predicates on goals.
var Part = library.Part{
	Title: "Control",
	Define: func(l *machine.Library) {
		defineCollecting(l)
		defineLoops(l)
		defineLambdas(l)
		defineClosures(l)
		defineAlarms(l)
		defineDepthLimit(l)
		defineAttributes(l)
	},
	Prolog: prolog,
	Modules: []string{
		"aggregate", "solution_sequences", "yall", "error", "dif", "when", "time",
		"prolog_stack", "backcomp", "system", "lambda",
	},
}
