package text

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

func defineStrings(l *machine.Library) {
	l.Define("$dedent_lines", 3, dedentLines)
	l.Define("interpolate_string", 4, interpolateString)
}

var dedentOptions = library.Options{Predicate: "dedent_lines", Supported: "tab(Integer) chars(Any)"}

func dedentLines(m *machine.Machine, args []term.Term) bool {
	const widestTab = 1 << 20
	blanks := SetOf(m, term.String(" \t"))
	margins := margins{m: m, blanks: blanks.Has}
	for name, value := range dedentOptions.Read(m, args[2]) {
		if name == "tab" {
			margins.tab = min(library.Int(m, value), widestTab)
		} else {
			blanks = SetOf(m, value)
		}
	}
	source := Of(m, args[0])
	m.Spend(len(source))
	cut := margins.cutCommonStart(source)
	if margins.tab > 0 {
		cut = margins.cutCommonWidth(source)
	}
	var out strings.Builder
	for line := range strings.Lines(source) {
		content := strings.TrimSuffix(line, "\n")
		m.Reserve(out.Len())
		out.WriteString(cut(content))
		out.WriteString(line[len(content):])
	}
	return m.Unify(args[1], m.String(out.String()))
}

// margins finds the blanks that all lines with text start with. A blank line that lacks them becomes empty.
type margins struct {
	m      *machine.Machine
	blanks func(rune) bool
	tab    int
}

// each calls visit with the leading blanks of each line that has something after them.
func (g margins) each(source string, visit func(margin string)) {
	for line := range strings.SplitSeq(source, "\n") {
		if rest := strings.TrimLeftFunc(line, g.blanks); rest != "" {
			visit(line[:len(line)-len(rest)])
		}
	}
}

func (g margins) cutCommonStart(source string) func(line string) string {
	common := ""
	found := false
	g.each(source, func(margin string) {
		if !found {
			common = margin
			found = true
		}
		for i, r := range common {
			if !strings.HasPrefix(margin[i:], string(r)) {
				common = common[:i]
				break
			}
		}
	})
	return func(line string) string {
		if rest, ok := strings.CutPrefix(line, common); ok && found {
			return rest
		}
		return ""
	}
}

func (g margins) cutCommonWidth(source string) func(line string) string {
	common := math.MaxInt
	g.each(source, func(margin string) {
		width, _ := g.skip(margin, math.MaxInt)
		common = min(common, width)
	})
	return func(line string) string {
		width, rest := g.skip(line, common)
		// The part of a tab that is past the margin stays, as spaces.
		over := max(width-common, 0)
		g.m.Charge(over)
		return strings.Repeat(" ", over) + rest
	}
}

// skip passes characters until they are this wide, or the line ends.
func (g margins) skip(line string, wanted int) (width int, rest string) {
	for line != "" && width < wanted {
		r, size := utf8.DecodeRuneInString(line)
		line = line[size:]
		if r == '\t' {
			width += g.tab - width%g.tab
		} else {
			width++
		}
	}
	return width, line
}

// A template may be text from outside, so it never holds a goal.
var interpolateOptions = library.Options{Predicate: "interpolate_string", Supported: "goals(false)"}

// interpolateString is interpolate_string(+Template, -String, +Bindings, +Options).
func interpolateString(m *machine.Machine, args []term.Term) bool {
	interpolateOptions.Check(m, args[3])
	values := templateValues(m, args[2])
	rest := Of(m, args[0])
	m.Spend(len(rest))
	// Nothing after the last closing brace is a placeholder, so each search for one succeeds.
	end := strings.LastIndexByte(rest, '}') + 1
	tail := rest[end:]
	rest = rest[:end]
	var out strings.Builder
	for {
		literal, after, found := strings.Cut(rest, "{")
		out.WriteString(literal)
		if !found {
			return m.Unify(args[1], m.String(out.String()+tail))
		}
		var filled string
		filled, rest = fillPlaceholder(m, after, values)
		m.Charge(len(filled))
		out.WriteString(filled)
	}
}

func templateValues(m *machine.Machine, bindings term.Term) map[string]term.Term {
	values := map[string]term.Term{}
	for _, binding := range m.Items(bindings) {
		m.Spend(term.WorkPerGas)
		sides, ok := term.Match(binding, term.Equals, 2)
		if !ok {
			panic(m.TypeError("variable_assignment", binding))
		}
		if name := library.AtomName(m, sides[0]); values[name] == nil {
			values[name] = sides[1]
		}
	}
	return values
}

// fillPlaceholder reads Name} or Name,Default} after an opening brace. Before anything else the brace is just text.
func fillPlaceholder(m *machine.Machine, text string, values map[string]term.Term) (filled, rest string) {
	rest = strings.TrimLeftFunc(text, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	name := text[:len(text)-len(rest)]
	first, _ := utf8.DecodeRuneInString(name)
	if first != '_' && !unicode.IsUpper(first) || rest[0] != '}' && rest[0] != ',' {
		return "{", text
	}
	inside, rest, _ := strings.Cut(rest, "}")
	if value, ok := values[name]; ok {
		return library.Write(m, value), rest
	}
	if inside == "" {
		panic(m.ExistenceError("template_var", m.Atom(name)))
	}
	return inside[len(","):], rest
}
