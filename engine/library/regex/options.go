package regex

import (
	"slices"
	"strings"
	"unicode"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/regex/pattern"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// captureType is what a group becomes. Its values are the suffixes of a group's name.
type captureType byte

const (
	asString captureType = 'S'
	asAtom   captureType = 'A'
	asRange  captureType = 'R'
	asNumber captureType = 'N'
	asTerm   captureType = 'T'

	// captureSuffixes also has I and F, which act as N and T do.
	captureSuffixes = "SARNTIF"
)

var captureTypes = map[string]captureType{"string": asString, "atom": asAtom, "range": asRange, "term": asTerm}

// usage is how a compiled pattern is applied.
type usage struct {
	captureType captureType
	global      bool
	start       int
}

// request is what a pattern, its flags and the options ask for.
type request struct {
	source
	usage
}

// predicate is how one predicate reads flags.
type predicate struct {
	name  string
	flags string
	// givesText says that the flag s asks for strings, and that ranges and terms cannot be had.
	givesText bool
}

const commonFlags = "imsxart"

var (
	forCompile  = predicate{name: "re_compile", flags: commonFlags}
	forMatch    = predicate{name: "re_match", flags: commonFlags}
	forMatchSub = predicate{name: "re_matchsub", flags: commonFlags}
	forFold     = predicate{name: "re_foldl", flags: commonFlags}
	forSplit    = predicate{name: "re_split", flags: commonFlags + "n", givesText: true}
	forReplace  = predicate{name: "re_replace", flags: commonFlags + "g", givesText: true}
)

// flagOptions are the options that set a flag when true, or when false.
var flagOptions = map[string]struct{ whenTrue, whenFalse pattern.Flags }{
	"allow_empty_class":   {whenTrue: pattern.AllowEmptyClass},
	"alt_bsux":            {whenTrue: pattern.JavaScriptEscapes},
	"alt_circumflex":      {whenTrue: pattern.CircumflexAtEnd},
	"anchored":            {whenTrue: pattern.Anchored},
	"auto_capture":        {whenFalse: pattern.NoAutoCapture},
	"bol":                 {whenFalse: pattern.NotLineStart},
	"caseless":            {whenTrue: pattern.Caseless},
	"dollar_endonly":      {whenTrue: pattern.DollarEndOnly},
	"dotall":              {whenTrue: pattern.DotAll},
	"dupnames":            {whenTrue: pattern.DuplicateNames},
	"empty":               {whenFalse: pattern.NotEmpty},
	"empty_atstart":       {whenFalse: pattern.NotEmptyAtStart},
	"endanchored":         {whenTrue: pattern.EndAnchored},
	"eol":                 {whenFalse: pattern.NotLineEnd},
	"extended":            {whenTrue: pattern.Extended},
	"extended_more":       {whenTrue: pattern.ExtendedMore},
	"firstline":           {whenTrue: pattern.FirstLine},
	"greedy":              {whenFalse: pattern.Ungreedy},
	"literal":             {whenTrue: pattern.LiteralText},
	"match_unset_backref": {whenTrue: pattern.UnsetReferencesMatch},
	"multiline":           {whenTrue: pattern.Multiline},
	"never_ucp":           {whenTrue: pattern.NeverUnicodeClasses},
	"ucp":                 {whenTrue: pattern.UnicodeClasses},
	"ungreedy":            {whenTrue: pattern.Ungreedy},
}

// supportedOptions has the most used first. Those from optimise on tune PCRE2 or name its defaults, and change no result.
const supportedOptions = `start(Nonneg) capture_type(string|atom|range|term) caseless(Bool) anchored(Bool) multiline(Bool)
	dotall(Bool) extended(Bool) ucp(Bool) greedy(Bool) ungreedy(Bool) endanchored(Bool) dollar_endonly(Bool)
	bol(Bool) eol(Bool) empty(Bool) empty_atstart(Bool) firstline(Bool) literal(Bool) dupnames(Bool) auto_capture(Bool)
	newline(lf|cr|crlf|anycrlf|any|nul) newline2(lf|cr|crlf|anycrlf|any|nul) bsr(unicode|anycrlf) bsr2(unicode|anycrlf)
	extended_more(Bool) allow_empty_class(Bool) alt_bsux(Bool) alt_circumflex(Bool) match_unset_backref(Bool) never_ucp(Bool)
	optimise(Bool) optimize(Bool) jit(Bool) jit_complete(Bool) auto_possess(Bool) dotstar_anchor(Bool) start_optimize(true)
	utf(true) utf_check(Bool) never_backslash_c(Bool) copy_matched_subject(Bool) partial_soft(false) partial_hard(false)`

// prepare reads Pattern, Pattern/Flags or a compiled pattern, and the options.
func (c *cache) prepare(m *machine.Machine, p predicate, spec, options term.Term) (*expression, usage) {
	flags := ""
	if parts, ok := term.Match(spec, term.Slash, 2); ok {
		spec = term.Deref(parts[0])
		flags = text.Proper(m, parts[1])
	}
	r := request{usage: usage{captureType: asString}}
	known, isCompiled := spec.(*compiled)
	if isCompiled {
		r = request{source: known.source, usage: known.usage}
	} else {
		r.text = text.Proper(m, spec)
	}
	if c.isPerl {
		r.read(m, p, flags, options)
	} else {
		r.readAsFirst(m, flags, options)
	}
	for _, flag := range flags {
		m.Spend(1)
		if !strings.ContainsRune(p.flags, flag) {
			panic(m.ExistenceError("re_flag", m.Atom(string(flag))))
		}
	}
	if isCompiled && r.Options == known.Options {
		return known.expression, r.usage
	}
	return c.compile(m, r.source), r.usage
}

// read goes backwards, so that the first of two options or flags wins, and a flag wins over an option.
func (r *request) read(m *machine.Machine, p predicate, flags string, options term.Term) {
	if options != term.Nil {
		r.applyOptions(m, p, options)
	}
	for i := len(flags) - 1; i >= 0; i-- {
		if p.givesText && flags[i] == 's' {
			r.captureType = asString
		} else {
			r.applyFlag(rune(flags[i]))
		}
	}
	if p.givesText && (r.captureType == asRange || r.captureType == asTerm) {
		r.captureType = asString
	}
}

func (r *request) applyOptions(m *machine.Machine, p predicate, options term.Term) {
	type option struct {
		name  string
		value term.Term
	}
	var given []option
	for name, value := range (library.Options{Predicate: p.name, Supported: supportedOptions}).Read(m, options) {
		given = append(given, option{name: name, value: value})
	}
	for _, o := range slices.Backward(given) {
		r.applyOption(m, o.name, o.value)
	}
}

func (r *request) applyFlag(flag rune) {
	switch flag {
	case 'i':
		r.Flags |= pattern.Caseless
	case 'm':
		r.Flags |= pattern.Multiline
	case 's':
		r.Flags |= pattern.DotAll
	case 'x':
		r.Flags |= pattern.Extended
	case 'g':
		r.global = true
	case 'a', 'r', 't', 'n':
		r.captureType = captureType(unicode.ToUpper(flag))
	}
}

func (r *request) applyOption(m *machine.Machine, name string, value term.Term) {
	word, _ := term.AtomText(value)
	switch name {
	case "start":
		r.start = library.Int(m, value)
	case "capture_type":
		r.captureType = captureTypes[word]
	case "newline", "newline2":
		r.Newline = pattern.Newlines[word]
	case "bsr", "bsr2":
		r.Flags = r.Flags.With(pattern.OnlyCRLFBreaks, word == "anycrlf")
	}
	if option, setsFlag := flagOptions[name]; setsFlag {
		isTrue := library.Bool(m, value)
		r.Flags = r.Flags.With(option.whenTrue, isTrue).With(option.whenFalse, !isTrue)
	}
}
