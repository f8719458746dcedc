package regex

import (
	"strings"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// source is all that decides how a pattern compiles.
type source struct {
	pattern                                                   string
	caseless, multiline, dotAll, extended, ungreedy, unicodes bool
	dollarEndOnly, anchored, endAnchored                      bool
}

// captureType is what a group becomes. Its values are the suffixes of a group's name.
type captureType byte

const (
	asString  captureType = 'S'
	asAtom    captureType = 'A'
	asRange   captureType = 'R'
	asInteger captureType = 'I'
	asFloat   captureType = 'F'
	asNumber  captureType = 'N'
	asTerm    captureType = 'T'
)

var captureTypes = map[string]captureType{"string": asString, "atom": asAtom, "range": asRange}

// usage is how a compiled pattern is applied.
type usage struct {
	captureType captureType
	global      bool
	start       int
}

// prepare reads Pattern, Pattern/Flags or a compiled pattern, and the options. Some predicates have extra flags.
func prepare(m *machine.Machine, spec, options term.Term, extraFlags string) (*expression, usage) {
	flags := ""
	if parts, ok := term.Match(spec, term.Slash, 2); ok {
		spec = term.Deref(parts[0])
		flags = text.Proper(m, parts[1])
	}
	from, how := source{}, usage{captureType: asString}
	known, isCompiled := spec.(*compiled)
	if isCompiled {
		from = known.source
		how = known.usage
	} else {
		from.pattern = text.Proper(m, spec)
	}
	for name, value := range text.Options(m, options) {
		applyOption(m, &from, &how, name, value)
	}
	for _, flag := range flags {
		m.Spend(1)
		if !strings.ContainsRune("imsxart"+extraFlags, flag) {
			panic(m.ExistenceError("re_flag", m.Atom(string(flag))))
		}
		applyFlag(&from, &how, flag)
	}
	if isCompiled && from == known.source {
		return known.expression, how
	}
	return caches.Of(m).compile(m, from), how
}

func applyFlag(from *source, how *usage, flag rune) {
	switch flag {
	case 'i':
		from.caseless = true
	case 'm':
		from.multiline = true
	case 's':
		from.dotAll = true
	case 'x':
		from.extended = true
	case 'g':
		how.global = true
	default:
		how.captureType = captureType(flag - 'a' + 'A')
	}
}

func applyOption(m *machine.Machine, from *source, how *usage, name string, value term.Term) {
	switch name {
	case "caseless":
		from.caseless = text.Bool(m, value)
	case "case":
		from.caseless = !text.Bool(m, value)
	case "multiline":
		from.multiline = text.Bool(m, value)
	case "dotall":
		from.dotAll = text.Bool(m, value)
	case "extended":
		from.extended = text.Bool(m, value)
	case "ungreedy":
		from.ungreedy = text.Bool(m, value)
	case "greedy":
		from.ungreedy = !text.Bool(m, value)
	case "ucp":
		from.unicodes = text.Bool(m, value)
	case "dollar_endonly":
		from.dollarEndOnly = text.Bool(m, value)
	case "anchored":
		from.anchored = text.Bool(m, value)
	case "endanchored":
		from.endAnchored = text.Bool(m, value)
	case "start":
		how.start = library.Int(m, value)
		if how.start < 0 {
			panic(m.TypeError("not_less_than_zero", value))
		}
	case "capture_type":
		how.captureType = captureTypes[library.AtomName(m, value)]
		if how.captureType == 0 {
			panic(m.DomainError("capture_type", value))
		}
	}
}
