// Package yaml is SWI-Prolog's library(yaml), on the parser and emitter of go.yaml.in/yaml.
package yaml

import (
	"embed"

	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

//go:embed *.pl
var sources embed.FS

// Part is this package's share of the library.
var Part = library.Part{Title: "YAML", Define: define, Prolog: sources, Modules: []string{"yaml"}}

var (
	dictTag = term.Intern("yaml")
	tagName = term.Intern("tag")
)

const (
	maxDepth = jsonterm.MaxDepth
	// nodeBytes is about what the YAML package needs for a node, and nodeWork the time.
	nodeBytes = 256
	nodeWork  = 16 * term.WorkPerGas
	// standardTags is what !! stands for.
	standardTags = "tag:yaml.org,2002:"
)

func define(l *machine.Library) {
	l.Define("$yaml_read", 2, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[1], read(m, text.Of(m, args[0])))
	})
	l.Define("yaml_write", 3, write)
}

func checkDepth(m *machine.Machine, depth int) {
	if depth > maxDepth {
		panic(m.Explain(m.ResourceError("term_depth"), "YAML is cyclic or nested more than 1,000 deep"))
	}
}
