package regex

import (
	"strings"

	"github.com/durableclause/durableclause/engine/library/regex/pattern"
	"github.com/durableclause/durableclause/engine/machine"
)

// unsupported is PCRE syntax that needs backtracking, by how it starts.
var unsupported = []struct{ start, name string }{
	{"(?=", "look-ahead"}, {"(?!", "look-ahead"}, {"(?<=", "look-behind"}, {"(?<!", "look-behind"}, {`\K`, "look-behind"},
	{"(?>", "an atomic group"}, {"(?(", "a conditional group"}, {"(?R", "recursion"}, {"(?&", "recursion"},
	{"(?P=", "a back-reference"}, {`\k`, "a back-reference"}, {`\g`, "a back-reference"},
	{"++", "a possessive quantifier"}, {"*+", "a possessive quantifier"}, {"?+", "a possessive quantifier"},
}

// Escapes that Go lacks, or that mean more with ucp(true), as the members of a class.
var (
	missingClasses = map[byte]string{'h': `\t\p{Zs}`, 'e': `\x1b`}
	unicodeClasses = map[byte]string{'w': `\p{L}\p{N}_`, 'd': `\p{Nd}`, 's': `\s\v\p{Z}`}
)

// translator rewrites a PCRE pattern in Go's syntax, for the runs before version.PerlPatterns.
type translator struct {
	m *machine.Machine
	pattern.Flags
	rest    string
	inClass bool
	out     strings.Builder
}

func translate(m *machine.Machine, from source) string {
	t := &translator{m: m, Flags: from.Flags, rest: from.text}
	if rest, ok := strings.CutPrefix(t.rest, "(?x)"); ok {
		t.rest = rest
		t.Flags |= pattern.Extended
	}
	for _, flag := range []struct {
		on   bool
		text string
	}{{t.Has(pattern.Caseless), "(?i)"}, {t.Has(pattern.Multiline), "(?m)"}, {t.Has(pattern.DotAll), "(?s)"}, {t.Has(pattern.Ungreedy), "(?U)"}} {
		if flag.on {
			t.out.WriteString(flag.text)
		}
	}
	for t.rest != "" {
		if t.inClass {
			t.classItem()
		} else {
			t.item()
		}
	}
	return t.out.String()
}

// replace puts text in place of the next so many bytes.
func (t *translator) replace(bytes int, text string) {
	t.out.WriteString(text)
	t.rest = t.rest[bytes:]
}

func (t *translator) keep(bytes int) { t.replace(bytes, t.rest[:bytes]) }

// through returns how many bytes there are up to and with the mark, or to the end.
func (t *translator) through(mark string) int {
	_, after, _ := strings.Cut(t.rest, mark)
	return len(t.rest) - len(after)
}

func (t *translator) refuse(what string) {
	panic(t.m.Explain(t.m.Error("syntax_error", t.m.Atom("unsupported_regex")),
		"the pattern uses "+what+", which DML's regular expressions (RE2) do not have; capture the text around the match instead"))
}

func (t *translator) item() {
	for _, u := range unsupported {
		if strings.HasPrefix(t.rest, u.start) {
			t.refuse(u.name)
		}
	}
	switch first := t.rest[0]; {
	case first == '\\':
		t.escape()
	case first == '[':
		t.inClass = true
		t.keep(1)
		// A closing bracket at the start is a member.
		for _, mark := range []string{"^", "]"} {
			if strings.HasPrefix(t.rest, mark) {
				t.keep(1)
			}
		}
	case strings.HasPrefix(t.rest, "(?#"):
		t.replace(t.through(")"), "")
	case t.Has(pattern.Extended) && first == '#':
		t.replace(t.through("\n"), "")
	case t.Has(pattern.Extended) && strings.IndexByte(" \t\r\n", first) >= 0:
		t.replace(1, "")
	case t.Has(pattern.DollarEndOnly) && !t.Has(pattern.Multiline) && first == '$':
		t.replace(1, `\z`)
	default:
		t.keep(1)
	}
}

func (t *translator) classItem() {
	const maxNameBytes = len("[:^xdigit:]")
	switch {
	case t.rest[0] == '\\':
		t.escape()
	case strings.HasPrefix(t.rest, "[:") && strings.Contains(t.rest[:min(len(t.rest), maxNameBytes)], ":]"):
		t.keep(t.through(":]"))
	default:
		t.inClass = t.rest[0] != ']'
		t.keep(1)
	}
}

func (t *translator) escape() {
	if len(t.rest) == 1 {
		t.keep(1)
		return
	}
	letter := t.rest[1]
	members := missingClasses[letter]
	if members == "" && t.Has(pattern.UnicodeClasses) {
		members = unicodeClasses[letter]
	}
	switch {
	case members != "" && t.inClass:
		t.replace(2, members)
	case members != "":
		t.replace(2, "["+members+"]")
	case t.inClass:
		t.keep(2)
	case '1' <= letter && letter <= '9':
		t.refuse("a back-reference")
	case t.Has(pattern.UnicodeClasses) && strings.IndexByte("WDS", letter) >= 0:
		t.replace(2, "[^"+unicodeClasses[letter-'A'+'a']+"]")
	case letter == 'Q':
		size := t.through(`\E`)
		t.replace(size, strings.TrimSuffix(t.rest[:size], `\E`)+`\E`)
	case letter == 'Z':
		t.replace(2, `(?-m:$)`)
	case letter == 'R':
		t.replace(2, `(?:\r\n|[\n\v\f\r\x{85}\x{2028}\x{2029}])`)
	case letter == 'N':
		t.replace(2, `[^\n]`)
	default:
		t.keep(2)
	}
}
