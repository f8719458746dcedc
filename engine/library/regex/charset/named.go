package charset

import (
	"strings"
	"sync"
	"unicode"

	"github.com/durableclause/durableclause/internal/ordered"
)

// Sets that do not depend on an option.
var (
	Any             = Of(Range{0, unicode.MaxRune})
	HorizontalSpace = union(OfCharacters("\t \u00a0\u1680\u180e\u202f\u205f\u3000"), Of(Range{0x2000, 0x200a}))
	VerticalSpace   = OfCharacters("\n\v\f\r\u0085\u2028\u2029")
)

var asciiClasses = map[string]*Set{
	"alnum":  Of(Range{'0', '9'}, Range{'A', 'Z'}, Range{'a', 'z'}),
	"alpha":  Of(Range{'A', 'Z'}, Range{'a', 'z'}),
	"ascii":  Of(Range{0, 0x7f}),
	"blank":  OfCharacters(" \t"),
	"cntrl":  Of(Range{0, 0x1f}, Range{0x7f, 0x7f}),
	"digit":  Of(Range{'0', '9'}),
	"graph":  Of(Range{'!', '~'}),
	"lower":  Of(Range{'a', 'z'}),
	"print":  Of(Range{' ', '~'}),
	"punct":  Of(Range{'!', '/'}, Range{':', '@'}, Range{'[', '`'}, Range{'{', '~'}),
	"space":  OfCharacters(" \t\n\v\f\r"),
	"upper":  Of(Range{'A', 'Z'}),
	"word":   Of(Range{'0', '9'}, Range{'A', 'Z'}, Range{'_', '_'}, Range{'a', 'z'}),
	"xdigit": Of(Range{'0', '9'}, Range{'A', 'F'}, Range{'a', 'f'}),
}

var unicodeClasses = map[string]func() *Set{
	"alnum": lazy(unicode.L, unicode.N),
	"alpha": lazy(unicode.L),
	"blank": func() *Set { return HorizontalSpace },
	"cntrl": lazy(unicode.Cc),
	"digit": lazy(unicode.Nd),
	"graph": sync.OnceValue(func() *Set { return visible().without(OfCharacters("\u180e")) }),
	"lower": lazy(unicode.Ll),
	"print": sync.OnceValue(func() *Set { return union(visible(), ofTables(unicode.Zs)) }),
	"punct": sync.OnceValue(func() *Set { return union(ofTables(unicode.P), asciiClasses["punct"]) }),
	"space": sync.OnceValue(func() *Set { return union(ofTables(unicode.Z), HorizontalSpace, VerticalSpace) }),
	"upper": lazy(unicode.Lu),
	"word":  sync.OnceValue(func() *Set { return union(ofTables(unicode.L, unicode.N), OfCharacters("_")) }),
}

func visible() *Set {
	marks := ofTables(unicode.L, unicode.M, unicode.N, unicode.P, unicode.S, unicode.Cf)
	return marks.without(OfCharacters("\u061c\u2066\u2067\u2068\u2069"))
}

// Class returns the POSIX class of a name such as "alpha", in ASCII or in all of Unicode. It is nil if there is none.
func Class(name string, inUnicode bool) *Set {
	if wide := unicodeClasses[name]; inUnicode && wide != nil {
		return wide()
	}
	return asciiClasses[name]
}

// Property returns the set that \p{name} stands for, or nil.
func Property(name string) *Set {
	name = looseName(name)
	table := properties()
	if kind, script, found := strings.Cut(strings.Replace(name, "=", ":", 1), ":"); found {
		if kind != "sc" && kind != "script" {
			return nil
		}
		name = scriptPrefix + script
	}
	for _, key := range []string{name, scriptPrefix + name} {
		if set := table[key]; set != nil {
			return set()
		}
	}
	return nil
}

const scriptPrefix = "sc:"

var separators = strings.NewReplacer(" ", "", "-", "", "_", "")

func looseName(name string) string { return separators.Replace(strings.ToLower(name)) }

var properties = sync.OnceValue(func() map[string]func() *Set {
	alphabetic := lazy(unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.Other_Lowercase, unicode.Other_Uppercase)
	lower := lazy(unicode.Ll, unicode.Other_Lowercase)
	upper := lazy(unicode.Lu, unicode.Other_Uppercase)
	table := map[string]func() *Set{
		"any":        func() *Set { return Any },
		"ascii":      func() *Set { return asciiClasses["ascii"] },
		"l&":         lazy(unicode.LC),
		"xan":        unicodeClasses["alnum"],
		"xps":        unicodeClasses["space"],
		"xsp":        unicodeClasses["space"],
		"xwd":        unicodeClasses["word"],
		"xuc":        sync.OnceValue(func() *Set { return union(OfCharacters("$@`"), Of(Range{0xa0, unicode.MaxRune})) }),
		"alpha":      alphabetic,
		"alphabetic": alphabetic,
		"lower":      lower,
		"lowercase":  lower,
		"upper":      upper,
		"uppercase":  upper,
		"cased":      lazy(unicode.LC, unicode.Other_Lowercase, unicode.Other_Uppercase),
		"math":       lazy(unicode.Sm, unicode.Other_Math),
		"space":      lazy(unicode.White_Space),
	}
	for _, name := range ordered.Keys(unicode.Categories) {
		table[looseName(name)] = lazy(unicode.Categories[name])
	}
	for _, name := range ordered.Keys(unicode.Properties) {
		table[looseName(name)] = lazy(unicode.Properties[name])
	}
	for _, name := range ordered.Keys(unicode.Scripts) {
		table[scriptPrefix+looseName(name)] = lazy(unicode.Scripts[name])
	}
	return table
})

func lazy(tables ...*unicode.RangeTable) func() *Set {
	return sync.OnceValue(func() *Set { return ofTables(tables...) })
}

func ofTables(tables ...*unicode.RangeTable) *Set {
	var ranges []Range
	add := func(low, high, stride rune) {
		if stride == 1 {
			ranges = append(ranges, Range{low, high})
			return
		}
		for c := low; c <= high; c += stride {
			ranges = append(ranges, Range{c, c})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return Of(ranges...)
}
