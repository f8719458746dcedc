package names

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"
	"golang.org/x/text/unicode/norm"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// property's value is nil for a character that lacks it.
type property struct {
	name  term.Atom
	value func(m *machine.Machine, r rune) term.Term
}

var (
	categoryName = term.Intern("category")
	categories   = strings.Fields("Ll Lu Lo Lt Lm Nd Nl No Mn Mc Me Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zs Zl Zp Cc Cf Co")
	bidiClasses  = []string{
		bidi.L: "l", bidi.R: "r", bidi.EN: "en", bidi.ES: "es", bidi.ET: "et", bidi.AN: "an", bidi.CS: "cs", bidi.B: "b", bidi.S: "s",
		bidi.WS: "ws", bidi.ON: "on", bidi.BN: "bn", bidi.NSM: "nsm", bidi.AL: "al", bidi.LRO: "lro", bidi.RLO: "rlo", bidi.LRE: "lre",
		bidi.RLE: "rle", bidi.PDF: "pdf", bidi.LRI: "lri", bidi.RLI: "rli", bidi.FSI: "fsi", bidi.PDI: "pdi",
	}
)

var properties = []property{
	{name: categoryName, value: func(m *machine.Machine, r rune) term.Term { return m.Atom(categoryOf(r)) }},
	{name: term.Intern("combining_class"), value: func(_ *machine.Machine, r rune) term.Term {
		return term.Integer(norm.NFD.PropertiesString(string(r)).CCC())
	}},
	{name: term.Intern("bidi_class"), value: func(m *machine.Machine, r rune) term.Term {
		found, _ := bidi.LookupRune(r)
		return m.Atom(bidiClasses[found.Class()])
	}},
	{name: term.Intern("decomp_mapping"), value: func(m *machine.Machine, r rune) term.Term {
		return codesUnlessSame(m, r, norm.NFKD.String(string(r)))
	}},
	{name: term.Intern("uppercase_mapping"), value: caseMapping(unicode.UpperCase)},
	{name: term.Intern("lowercase_mapping"), value: caseMapping(unicode.LowerCase)},
	{name: term.Intern("titlecase_mapping"), value: caseMapping(unicode.TitleCase)},
	{name: term.Intern("ignorable"), value: func(_ *machine.Machine, r rune) term.Term { return term.Bool(isIgnorable(r)) }},
	{name: term.Intern("control_boundary"), value: func(_ *machine.Machine, r rune) term.Term {
		return term.Bool(unicode.In(r, unicode.Zl, unicode.Zp, unicode.Cc, unicode.Cf) && !unicode.Is(unicode.Join_Control, r))
	}},
	{name: term.Intern("extend"), value: func(_ *machine.Machine, r rune) term.Term {
		return term.Bool(unicode.In(r, unicode.Mn, unicode.Me, unicode.Other_Grapheme_Extend))
	}},
	{name: term.Intern("casefold_mapping"), value: func(m *machine.Machine, r rune) term.Term {
		return codesUnlessSame(m, r, string(appendFolded(nil, r)))
	}},
}

// categoryOf returns "" for a character that is not assigned.
func categoryOf(r rune) string {
	for _, name := range categories {
		if unicode.Is(unicode.Categories[name], r) {
			return name
		}
	}
	return ""
}

func codesUnlessSame(m *machine.Machine, r rune, mapped string) term.Term {
	if mapped == string(r) {
		return nil
	}
	return text.Codes.Make(m, mapped)
}

func caseMapping(letterCase int) func(*machine.Machine, rune) term.Term {
	return func(_ *machine.Machine, r rune) term.Term {
		if mapped := unicode.To(letterCase, r); mapped != r {
			return term.Integer(mapped)
		}
		return nil
	}
}

func unicodeProperty(m *machine.Machine, args []term.Term) bool {
	r := text.Rune(m, args[0])
	m.Spend(4 * term.WorkPerGas)
	wanted := properties
	if !term.IsVar(args[1]) {
		at := slices.IndexFunc(properties, func(p property) bool {
			_, ok := term.Match(args[1], p.name, 1)
			return ok
		})
		if at < 0 {
			panic(m.DomainError("unicode_property", args[1]))
		}
		wanted = properties[at : at+1]
	}
	category := categoryOf(r)
	if category == "" {
		return false
	}
	// One letter stands for all the categories that start with it.
	if given, ok := term.Match(args[1], categoryName, 1); ok && term.Deref(given[0]) == term.Atom(category[0]) {
		return true
	}
	return library.Each(m, args, len(wanted), func(i int) bool {
		value := wanted[i].value(m, r)
		return value != nil && m.Unify(args[1], m.New(wanted[i].name, value))
	})
}
