package matcher

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library/regex/pattern"
	"github.com/durableclause/durableclause/engine/term"
)

// generator makes random patterns of atoms and groups, and texts for them.
type generator struct {
	*rand.Rand
	atoms, anchors, openers, quantifiers []string
	// repeatsEmpty allows a quantifier on a group that can match nothing.
	repeatsEmpty bool
}

func newGenerator() generator {
	return generator{
		Rand:        rand.New(rand.NewPCG(1, 2)),
		atoms:       []string{"a", "a", "b", "ab", "é", "k", "潮", ".", `\w`, `\W`, `\d`, "[ab]", "[^a]", `\pL`, "[[:upper:]é]", `\n`},
		anchors:     []string{"^", `\z`, `\b`, `\B`, "(?m:$)"},
		openers:     []string{"(", "(", "(?:", "(?i:", "(?s:", "(?U:"},
		quantifiers: []string{"+", "+?", "{2}", "{1,3}", "{2,}?", "*", "*?", "?", "??", "{0,2}"},
	}
}

func (g generator) pick(choices []string) string { return choices[g.IntN(len(choices))] }

func (g generator) pattern(depth int) string {
	branches := make([]string, 1+g.IntN(2))
	for i := range branches {
		for range 1 + g.IntN(3) {
			branches[i] += g.item(depth)
		}
	}
	return strings.Join(branches, "|")
}

func (g generator) item(depth int) string {
	item := g.pick(g.atoms)
	switch kind := g.IntN(10); {
	case kind == 0:
		return g.pick(g.anchors)
	case kind < 4 && depth > 0 && g.repeatsEmpty:
		item = g.pick(g.openers) + g.pattern(depth-1) + ")"
	case kind < 4 && depth > 0:
		item = g.pick(g.openers) + "(?:" + g.pattern(depth-1) + ")" + item + ")"
	}
	if g.IntN(2) == 0 {
		return item
	}
	return item + g.pick(g.quantifiers)
}

func (g generator) text() (text string) {
	for range g.IntN(14) {
		text += g.pick([]string{"a", "a", "a", "b", "b", "A", "é", "É", "k", "潮", "1", " ", "\n"})
	}
	return text
}

func mustCompile(t *testing.T, source string) *Program {
	t.Helper()
	p, err := Compile(source, pattern.Options{}, term.NewStore(term.Unlimited))
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return p
}

func groupsOf(p *Program, text string, meter pattern.Meter) (groups []int) {
	match, _ := p.Find(&Workspace{}, text, 0, meter)
	for _, offset := range match.Groups {
		groups = append(groups, int(offset))
	}
	return groups
}

func TestMatchesAgreeWithGosRegexp(t *testing.T) {
	g, meter := newGenerator(), term.NewStore(term.Unlimited)
	for range 600 {
		source := g.pattern(2)
		ours, theirs := mustCompile(t, source), regexp.MustCompile(source)
		for range 8 {
			text := g.text()
			if got, want := groupsOf(ours, text, meter), theirs.FindStringSubmatchIndex(text); !slices.Equal(got, want) {
				t.Fatalf("%s on %q: got %v, want %v", source, text, got, want)
			}
		}
	}
}

func TestTheMemoChangesNoResult(t *testing.T) {
	g, meter := newGenerator(), term.NewStore(term.Unlimited)
	g.repeatsEmpty = true
	g.openers = append(g.openers, "(?>", "(?=", "(?!", "(|")
	g.anchors = append(g.anchors, `\G`, "(?<=a)", "$")
	g.quantifiers = append(g.quantifiers, "*+", "++", "*")
	for range 800 {
		source := g.pattern(2)
		plain, remembering := mustCompile(t, source), mustCompile(t, source)
		plain.memoSlots = 0
		for range 8 {
			text := g.text()
			want, _ := plain.Find(&Workspace{}, text, 0, meter)
			s := &search{}
			s.begin(remembering, text, 0, meter)
			s.usesMemo = true
			found := s.attemptEachStart()
			if found != (want.Groups != nil) || found && !slices.Equal(s.registers[:len(want.Groups)], want.Groups) {
				t.Fatalf("%s on %q: got %v, want %v", source, text, s.registers, want.Groups)
			}
		}
	}
}

func TestPatternsThatBacktrackBadlyTakeLinearGas(t *testing.T) {
	const length = 20_000
	text := "b" + strings.Repeat("a", length) + "!"
	for _, source := range []string{
		`(a+)+$`, `(a*)*$x?a`, `(a|aa)+$`, `(a|a?)+\d`, `a*a*a*a*\d`, `(a+?)+?\d`, `^(\w+\s?)*$`, `(.*a){8}\d`,
		`(?:a{1,5}){1,}\d`, `((a*)*)*\d`, `\w*+\d`, `\d?\w+\d`, `.*.*\d`, `(?<=a)(a+)+(?=\d)`,
	} {
		program := mustCompile(t, source)
		meter := term.NewStore(term.Limits{Gas: 40 * length, Memory: 16 << 20})
		err := term.Try(func() {
			if groups := groupsOf(program, text, meter); groups != nil {
				t.Errorf("%s matched %v", source, groups)
			}
		})
		if err != nil {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func TestHugePatternsAreRefused(t *testing.T) {
	for _, source := range []string{strings.Repeat("(", 100_000), "(((){9999}){9999}){9999}", "(?<=(?:a{9999}){9999})"} {
		_, err := Compile(source, pattern.Options{}, term.NewStore(term.Limits{Gas: 2_000_000, Memory: 64 << 20}))
		if _, ok := errors.AsType[*pattern.Error](err); !ok {
			t.Errorf("%.30s: got %v", source, err)
		}
	}
}

func FuzzCompileAndFind(f *testing.F) {
	for _, source := range []string{
		`(?<n>a+?)\k<n>(?(n)b|c)`, `\((?:[^()]++|(?R))*\)`, `(?<=é|\d\d)\K[[:^alpha:]\p{L}a-z]{1,3}\R\X`,
		`(*CRLF)(?xi) ^ \Q.\E \x{e9} (?|(a)|(b)) (*SKIP) \g{-1} $ # c`, `(a*)*(?!b)\b(*ACCEPT)`,
	} {
		f.Add(source, "aé12 (a(b))\r\n", uint32(0), uint8(0))
	}
	f.Fuzz(func(t *testing.T, source, text string, flags uint32, newline uint8) {
		if !utf8.ValidString(source) || !utf8.ValidString(text) {
			return
		}
		options := pattern.Options{Flags: pattern.Flags(flags), Newline: pattern.Newline(int(newline) % len(pattern.Newlines))}
		meter := term.NewStore(term.Limits{Gas: 100_000, Memory: 16 << 20})
		// Running out of gas or memory is allowed.
		_ = term.Try(func() {
			program, err := Compile(source, options, meter)
			if err != nil {
				return
			}
			for span := range slices.Chunk(groupsOf(program, text, meter), 2) {
				if span[0] != none && !utf8.ValidString(text[span[0]:span[1]]) {
					t.Errorf("a group splits a character: %v", span)
				}
			}
		})
	})
}
