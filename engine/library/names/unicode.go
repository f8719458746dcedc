package names

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// mapping is the options of unicode_map/3.
type mapping struct {
	compose, decompose, compat        bool
	ignore, lump, stripMark, caseFold bool
	rejectUnassigned, markGraphemes   bool
	stripControls                     bool
	// Line ends become line separators, paragraph separators, or with both, line feeds.
	toLineSeparator, toParagraphSeparator bool
}

func mappingOf(m *machine.Machine, options term.Term) (o mapping) {
	for _, option := range m.Items(options) {
		switch library.AtomName(m, option) {
		case "stable":
			// The standard forms are stable already.
		case "compose":
			o.compose = true
		case "decompose":
			o.decompose = true
		case "compat":
			o.compat = true
		case "ignore":
			o.ignore = true
		case "lump":
			o.lump = true
		case "stripmark":
			o.stripMark = true
		case "casefold":
			o.caseFold = true
		case "rejectna":
			o.rejectUnassigned = true
		case "charbound":
			o.markGraphemes = true
		case "stripcc":
			o.stripControls = true
		case "nlf2ls":
			o.toLineSeparator = true
		case "nlf2ps":
			o.toParagraphSeparator = true
		case "nlf2lf":
			o.toLineSeparator = true
			o.toParagraphSeparator = true
		default:
			panic(m.DomainError("unicode_mapping", option))
		}
	}
	if o.compose && o.decompose || o.stripMark && !o.compose && !o.decompose {
		panic(m.Explain(m.DomainError("unicode_map_options", options), "give at most one of compose and decompose; stripmark needs one"))
	}
	return o
}

func unicodeMap(m *machine.Machine, args []term.Term) bool {
	o := mappingOf(m, args[2])
	characters := text.Proper(m, args[0])
	m.Spend(len(characters))
	if o.rejectUnassigned && strings.ContainsFunc(characters, func(r rune) bool { return unicode.Is(unicode.Cn, r) }) {
		panic(m.DomainError("unicode_string", args[0]))
	}
	characters = o.mapCharacters(m, characters)
	form := norm.NFD
	if o.compat {
		form = norm.NFKD
	}
	if o.compose || o.decompose {
		// The pieces of a character are mapped in their turn.
		characters = o.mapCharacters(m, normalized(m, form, characters))
	}
	characters = o.mapControls(characters)
	if o.compose {
		characters = normalized(m, norm.NFC, characters)
	} else if o.decompose {
		characters = normalized(m, form, characters)
	}
	if o.markGraphemes {
		characters = withGraphemeMarks(m, characters)
	}
	return text.Atom.Give(m, args[1], characters)
}

func normalized(m *machine.Machine, form norm.Form, characters string) string {
	const greatestGrowth = 11
	m.Spend(len(characters) / 4)
	unchanged := form.QuickSpanString(characters)
	if unchanged == len(characters) {
		return characters
	}
	m.Reserve(unchanged + greatestGrowth*(len(characters)-unchanged))
	characters = form.String(characters)
	m.Spend(2 * len(characters))
	return characters
}

// mapCharacters does the operations that look at one character at a time.
func (o mapping) mapCharacters(m *machine.Machine, characters string) string {
	if !o.ignore && !o.lump && !o.stripMark && !o.caseFold {
		return characters
	}
	m.Spend(len(characters))
	out := make([]byte, 0, len(characters))
	for _, r := range characters {
		if r >= utf8.RuneSelf {
			m.Spend(term.WorkPerGas)
			m.Reserve(len(out))
			if o.lump {
				r = o.lumped(r)
			}
		}
		switch {
		case o.ignore && isIgnorable(r), o.stripMark && r >= utf8.RuneSelf && unicode.IsMark(r):
		case o.caseFold:
			out = appendFolded(out, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}

// folder has no state, so runs can share it.
var folder = cases.Fold()

func appendFolded(out []byte, r rune) []byte {
	switch {
	case r <= unicode.MaxLatin1 && r != '\u00DF' && r != '\u00B5':
		// In Latin-1, only the sharp s and the micro sign fold to something other than their lower case.
		return utf8.AppendRune(out, unicode.ToLower(r))
	case unicode.Is(unicode.Cherokee, r):
		// Unicode folds these to capitals, but package cases swaps their case.
		return utf8.AppendRune(out, unicode.ToUpper(r))
	}
	return append(out, folder.String(string(r))...)
}

// isIgnorable counts control characters too, as SWI-Prolog does.
func isIgnorable(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return r == '\u00AD' || unicode.IsControl(r) && !unicode.IsSpace(r)
	}
	isAnnotation := '\uFFF9' <= r && r <= '\uFFFB'
	return !isAnnotation && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

var lookalikes = map[rune]rune{
	'\u2018': '\'', '\u2019': '\'', '\u02BC': '\'', '\u02C8': '\'',
	'\u2212': '-', '\u2044': '/', '\u2215': '/', '\u2236': ':', '\u2216': '\\',
	'\u2039': '<', '\u2329': '<', '\u3008': '<', '\u203A': '>', '\u232A': '>', '\u3009': '>',
	'\u02C4': '^', '\u02C6': '^', '\u2038': '^', '\u2303': '^',
	'\u02CD': '_', '\u02CB': '`', '\u2223': '|', '\u223C': '~',
}

// lumped returns the ASCII character that r looks like, or r.
func (o mapping) lumped(r rune) rune {
	switch {
	case lookalikes[r] != 0:
		return lookalikes[r]
	case unicode.Is(unicode.Zs, r):
		return ' '
	case unicode.Is(unicode.Pd, r):
		return '-'
	case unicode.Is(unicode.Pc, r):
		return '_'
	case o.toLineSeparator && o.toParagraphSeparator && unicode.In(r, unicode.Zl, unicode.Zp):
		return '\n'
	}
	return r
}

func (o mapping) mapControls(characters string) string {
	var lineEnd rune
	switch {
	case o.toLineSeparator && o.toParagraphSeparator:
		lineEnd = '\n'
	case o.toLineSeparator:
		lineEnd = '\u2028'
	case o.toParagraphSeparator:
		lineEnd = '\u2029'
	case o.stripControls:
		lineEnd = ' '
	default:
		return characters
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\r' || r == '\u0085' || o.stripControls && (r == '\v' || r == '\f'):
			return lineEnd
		case o.stripControls && r == '\t':
			return ' '
		case o.stripControls && unicode.IsControl(r):
			return -1
		}
		return r
	}, strings.ReplaceAll(characters, "\r\n", "\n"))
}

func withGraphemeMarks(m *machine.Machine, rest string) string {
	m.Spend(4 * len(rest))
	m.Reserve(3 * len(rest))
	var out strings.Builder
	for state := -1; rest != ""; {
		var grapheme string
		grapheme, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
		out.WriteString("\u00FF" + grapheme)
	}
	return out.String()
}
