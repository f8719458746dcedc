// Package modules holds the predicates that declare modules and expand source text. The loader shares its readers of
// export and import lists, so that both give them one meaning.
package modules

import (
	"embed"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

var (
	//go:embed modules.pl
	modulesSource embed.FS
	//go:embed expansion.pl
	expansionSource embed.FS
	//go:embed record.pl
	recordSource embed.FS
)

// Part is the predicates on modules, and the declarations.
var Part = library.Part{
	Title: "Modules and declarations",
	Define: func(l *machine.Library) {
		defineRegistry(l)
		defineDeclarations(l)
		declareQualified(l)
	},
	Prolog: modulesSource,
	Since:  version.Modules,
}

// Expansion is term_expansion/2, goal_expansion/2 and the predicates that apply them.
var Expansion = library.Part{Title: "Expansion", Define: defineExpansion, Prolog: expansionSource, Since: version.Expansion}

// Record is library(record).
var Record = library.Part{
	Title:     "Records",
	Prolog:    recordSource,
	Modules:   []string{"record"},
	Operators: []syntax.Op{{Priority: 1150, Kind: syntax.FX, Name: "record"}},
	Since:     version.Expansion,
}

// declareQualified covers the predicates written in Go that need their caller's module. One written in Prolog
// says so with a : in its meta_predicate declaration.
func declareQualified(l *machine.Library) {
	const mostLambdaArguments = 7
	declare := func(name string, arity, position int) {
		l.DeclareQualified(machine.Key{Name: term.Intern(name), Arity: arity}, position)
	}
	for _, name := range []string{"assert", "asserta", "assertz"} {
		declare(name, 1, 0)
		declare(name, 2, 0)
	}
	declare("retract", 1, 0)
	declare("retractall", 1, 0)
	declare("clause", 2, 0)
	declare("clause", 3, 0)
	// The template carries the module for ~@, since an argument may be any term with a colon.
	declare("format", 2, 0)
	declare("format", 3, 1)
	for extra := range mostLambdaArguments + 1 {
		declare(">>", 2+extra, 1)
		declare("/", 2+extra, 1)
		declare("^", 2+extra, 1)
		declare(`\`, 1+extra, 0)
	}
}
