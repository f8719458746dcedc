// Package json is SWI-Prolog's library(http/json): JSON as dicts, or as the older json([Name=Value]) terms.
package json

import (
	"embed"

	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/streams"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

//go:embed *.pl
var sources embed.FS

// Part is this package's share of the library.
var Part = library.Part{Title: "JSON", Define: define, Prolog: sources, Modules: []string{"http/json", "json"}}

func define(l *machine.Library) {
	for _, style := range []struct {
		suffix string
		dicts  bool
	}{{"", false}, {"_dict", true}} {
		l.Define("json_read"+style.suffix, 3, func(m *machine.Machine, args []term.Term) bool {
			return m.Unify(args[1], read(m, streams.Input(m, args[0]), optionsOf(m, args[2], style.dicts)))
		})
		l.Define("json_write"+style.suffix, 3, func(m *machine.Machine, args []term.Term) bool {
			write(m, streams.Output(m, args[0]), args[1], optionsOf(m, args[2], style.dicts))
			return true
		})
	}
	l.Define("$json_check_options", 1, func(m *machine.Machine, args []term.Term) bool {
		jsonOptions.Check(m, args[0])
		return true
	})
}

// jsonOptions are for reading and writing alike, since atom_json_dict/3 goes either way.
var jsonOptions = library.Options{
	Predicate: "json",
	Supported: "null(Any) true(Any) false(Any) value_string_as(Atom) tag(Atom) default_tag(Any) end_of_file(Any) " +
		"width(Integer) step(Integer) tab(Integer) indent(Integer) serialize_unknown(Bool) as(atom|string|codes|chars)",
}

var (
	floatName   = term.Intern("float")
	objectName  = term.Intern("json")
	literalName = term.Intern("@")
)

var literalWords = [...]string{"null", "true", "false"}

type options struct {
	dicts bool
	// literals are the terms for the literalWords.
	literals [len(literalWords)]term.Term
	strings  text.Form
	// tagKey is the key whose value is a dict's tag. It, defaultTag and atEnd may be nil.
	tagKey, defaultTag, atEnd term.Term

	width, step, tab, indent int
	serializeUnknown         bool
}

func optionsOf(m *machine.Machine, list term.Term, dicts bool) *options {
	o := &options{
		dicts:    dicts,
		literals: [...]term.Term{jsonterm.Null, term.True, term.False},
		strings:  text.String,
		width:    72,
		step:     2,
		tab:      8,
	}
	if !dicts {
		o.strings = text.Atom
		for i, literal := range o.literals {
			o.literals[i] = m.New(literalName, literal)
		}
	}
	const widest = 1 << 30
	columns := func(value term.Term) int { return min(max(library.Int(m, value), 0), widest) }
	for name, value := range jsonOptions.Read(m, list) {
		switch name {
		case "null":
			o.literals[0] = value
		case "true":
			o.literals[1] = value
		case "false":
			o.literals[2] = value
		case "value_string_as":
			form, ok := text.FormNamed(library.AtomName(m, value))
			o.strings = form
			if !ok {
				panic(m.DomainError("json_string_type", value))
			}
		case "tag":
			if library.AtomName(m, value) != "" {
				o.tagKey = value
			}
		case "default_tag":
			o.defaultTag = value
		case "end_of_file":
			o.atEnd = value
			if value == term.ErrorName && m.Version.Has(version.CheckedOptions) {
				o.atEnd = nil
			}
		case "width":
			o.width = columns(value)
		case "step":
			o.step = columns(value)
		case "tab":
			o.tab = columns(value)
		case "indent":
			o.indent = columns(value)
		case "serialize_unknown":
			o.serializeUnknown = library.Bool(m, value)
		}
	}
	return o
}

func descend(m *machine.Machine, depth int) int {
	if depth >= jsonterm.MaxDepth {
		panic(m.Explain(m.ResourceError("term_depth"), "JSON is cyclic or nested too deeply"))
	}
	return depth + 1
}
