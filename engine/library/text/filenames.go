package text

import (
	"path"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

func defineFileNames(l *machine.Library) {
	l.Define("file_base_name", 2, mapping(Atom, baseName))
	l.Define("file_directory_name", 2, mapping(Atom, directoryName))
	l.Define("file_name_extension", 3, fileNameExtension)
	l.Define("$wildcard_match", 2, func(m *machine.Machine, args []term.Term) bool {
		text := []rune(Of(m, args[1]))
		m.Charge(len(text) * utf8.UTFMax)
		w := wildcard{m: m, pattern: Of(m, args[0]), text: text}
		start := make([]bool, len(text)+1)
		start[0] = true
		return w.sequence(start, 0)[len(text)]
	})
}

func baseName(file string) string {
	if file == "" {
		return ""
	}
	return strings.Clone(path.Base(file))
}

// directoryName, unlike path.Dir, leaves . and .. where they are.
func directoryName(file string) string {
	parent, _ := path.Split(strings.TrimRight(file, "/"))
	parent = strings.TrimRight(parent, "/")
	switch {
	case parent != "":
		return strings.Clone(parent)
	case strings.HasPrefix(file, "/"):
		return "/"
	}
	return "."
}

func fileNameExtension(m *machine.Machine, args []term.Term) bool {
	dotted := func() string {
		extension := Of(m, args[1])
		m.Scan(len(extension))
		if extension == "" || extension[0] == '.' {
			return extension
		}
		return "." + extension
	}
	if term.IsVar(args[2]) {
		extension := dotted()
		return m.Unify(args[2], m.Atom(strings.TrimSuffix(Of(m, args[0]), extension)+extension))
	}
	file := Of(m, args[2])
	m.Scan(len(file))
	if !term.IsVar(args[1]) {
		base, ok := strings.CutSuffix(file, dotted())
		return ok && Atom.Give(m, args[0], strings.Clone(base))
	}
	extension := path.Ext(file)
	return Atom.Give(m, args[0], strings.Clone(strings.TrimSuffix(file, extension))) &&
		m.Unify(args[1], Atom.Excerpt(m, strings.TrimPrefix(extension, ".")))
}

// wildcard matches a shell pattern without backtracking: each piece of it turns
// the places in the text that have been reached into the next such set.
type wildcard struct {
	m       *machine.Machine
	pattern string
	text    []rune
}

func (w *wildcard) next(closing string) rune {
	r, size := utf8.DecodeRuneInString(w.pattern)
	if size == 0 {
		panic(w.m.Error("syntax_error", w.m.Atom("Unmatched '"+closing+"'")))
	}
	w.m.Spend(1)
	w.pattern = w.pattern[size:]
	return r
}

func (w *wildcard) sequence(reached []bool, depth int) []bool {
	for w.pattern != "" && (depth == 0 || w.pattern[0] != ',' && w.pattern[0] != '}') {
		w.m.Spend(term.WorkPerGas + len(reached)/2)
		switch r := w.next(""); r {
		case '*':
			after := make([]bool, len(reached))
			for i := range after {
				after[i] = reached[i] || i > 0 && after[i-1]
			}
			reached = after
		case '?':
			reached = w.step(reached, isCharacter)
		case '[':
			reached = w.step(reached, w.set())
		case '{':
			reached = w.alternatives(reached, w.m.Descend(depth))
		default:
			if r == '\\' && w.pattern != "" {
				r = w.next("")
			}
			reached = w.step(reached, func(c rune) bool { return c == r })
		}
	}
	return reached
}

func (w *wildcard) step(reached []bool, accepts func(rune) bool) []bool {
	after := make([]bool, len(reached))
	for i, r := range w.text {
		after[i+1] = reached[i] && accepts(r)
	}
	return after
}

func (w *wildcard) set() func(rune) bool {
	var ranges [][2]rune
	for low := w.next("["); low != ']'; low = w.next("[") {
		if low == '\\' {
			low = w.next("[")
		}
		high := low
		if strings.HasPrefix(w.pattern, "-") && !strings.HasPrefix(w.pattern, "-]") {
			w.next("[")
			high = w.next("[")
		}
		ranges = append(ranges, [2]rune{low, high})
	}
	return func(r rune) bool {
		w.m.Spend(len(ranges))
		for _, span := range ranges {
			if span[0] <= r && r <= span[1] {
				return true
			}
		}
		return false
	}
}

func (w *wildcard) alternatives(reached []bool, depth int) []bool {
	w.m.Reserve(2 * depth * len(reached))
	after := make([]bool, len(reached))
	for closed := false; !closed; closed = w.next("{") == '}' {
		w.m.Spend(len(reached) / 2)
		for i, ok := range w.sequence(reached, depth) {
			after[i] = after[i] || ok
		}
	}
	return after
}
