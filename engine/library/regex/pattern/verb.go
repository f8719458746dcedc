package pattern

import (
	"slices"
	"strings"

	"github.com/durableclause/durableclause/engine/library/regex/charset"
)

var (
	verbs = map[string]Kind{"F": Fail, "FAIL": Fail, "ACCEPT": Accept, "PRUNE": Prune, "SKIP": Skip}

	unsupportedVerbs = []string{
		"", "COMMIT", "MARK", "THEN", "sr", "script_run", "asr", "atomic_script_run",
		"napla", "non_atomic_positive_lookahead", "naplb", "non_atomic_positive_lookbehind",
		"LIMIT_MATCH", "LIMIT_DEPTH", "LIMIT_HEAP", "LIMIT_RECURSION", "NO_START_OPT",
	}
)

// verb reads what follows (*.
func (p *parser) verb() *Node {
	malformed := "(*VERB) not recognized or malformed"
	if charset.Class("lower", false).Has(rune(p.rest[0])) {
		malformed = "(*alpha_assertion) not recognized"
	}
	text := p.through(")", malformed)
	name := text[:strings.IndexAny(text+":", ":=")]
	kind, isKnown := verbs[name]
	switch {
	case slices.Contains(unsupportedVerbs, name):
		p.unsupported("(*" + name + ")")
	case !isKnown:
		p.fail(malformed)
	case name != text:
		p.unsupported("a name after (*" + name + ")")
	}
	return &Node{Kind: kind}
}

// settingFlags has no flag for a setting that changes no result.
var settingFlags = map[string]Flags{
	"UCP": UnicodeClasses, "NOTEMPTY": NotEmpty, "NOTEMPTY_ATSTART": NotEmptyAtStart, "BSR_ANYCRLF": OnlyCRLFBreaks,
	"UTF": 0, "NO_AUTO_POSSESS": 0, "NO_DOTSTAR_ANCHOR": 0, "NO_JIT": 0,
}

// settings reads those such as (*UCP) that may start a pattern.
func (p *parser) settings() {
	options := &p.tree.Options
	for p.at("(*") {
		name, rest, isClosed := strings.Cut(p.rest[len("(*"):], ")")
		flag, isFlag := settingFlags[name]
		newline, isNewline := Newlines[strings.ToLower(name)]
		switch {
		case !isClosed || name != strings.ToUpper(name):
			return
		case isFlag:
			options.Flags |= flag
		case isNewline:
			options.Newline = newline
		case name == "BSR_UNICODE":
			options.Flags &^= OnlyCRLFBreaks
		default:
			return
		}
		p.rest = rest
	}
}
