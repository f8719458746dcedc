package text

import (
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

func defineParts(l *machine.Library) {
	l.Define("sub_atom", 5, subText(Atom))
	l.Define("sub_string", 5, subText(String))
	l.Define("sub_atom_icasechk", 3, findIgnoringCase)
	l.Define("string_code", 3, stringCode)
	l.Define("get_string_code", 3, func(m *machine.Machine, args []term.Term) bool {
		if at, x := library.Int(m, args[0]), indexOf(m, Of(m, args[1])); at < 1 || at > x.length {
			panic(m.Error("domain_error", m.New(rangeName, term.Integer(1), term.Integer(x.length)), args[0]))
		}
		return stringCode(m, args)
	})
	l.Define("split_string", 4, splitString)
}

var rangeName = term.Intern("range")

const unknown = -1

// count returns an argument that is unbound or an integer from 0 up.
func count(m *machine.Machine, t term.Term) int {
	if term.IsVar(t) {
		return unknown
	}
	n := library.Int(m, t)
	if n < 0 {
		panic(m.DomainError("not_less_than_zero", t))
	}
	return n
}

// window is a call of sub_atom(+Text, ?Before, ?Length, ?After, ?Part).
type window struct {
	m    *machine.Machine
	args []term.Term
	form Form
	index
}

func subText(form Form) machine.Builtin {
	return func(m *machine.Machine, args []term.Term) bool {
		w := window{m: m, args: args, form: form, index: indexOf(m, atomicText(m, args[0], formNames[form]))}
		before := count(m, args[1])
		length := count(m, args[2])
		after := count(m, args[3])
		if max(before, length, after) > w.length {
			return false
		}
		if !term.IsVar(args[4]) {
			return w.locate(atomicText(m, args[4], formNames[form]), before, after)
		}
		switch {
		case before != unknown && length != unknown:
			return w.take(before, length)
		case before != unknown && after != unknown:
			return w.take(before, w.length-before-after)
		case length != unknown && after != unknown:
			return w.take(w.length-length-after, length)
		}
		return w.enumerate(before, length, after)
	}
}

func (w window) holds(start, length int) bool {
	return start >= 0 && length >= 0 && start+length <= w.length &&
		w.m.Unify(w.args[1], term.Integer(start)) &&
		w.m.Unify(w.args[2], term.Integer(length)) &&
		w.m.Unify(w.args[3], term.Integer(w.length-start-length))
}

func (w window) take(start, length int) bool {
	return w.holds(start, length) &&
		w.m.Unify(w.args[4], w.form.Slice(w.m, w.text, w.offset(w.m, start), w.offset(w.m, start+length)))
}

// enumerate tries every part, when at most one of its measures is known.
func (w window) enumerate(before, length, after int) bool {
	switch {
	case before != unknown:
		return library.Each(w.m, w.args, w.length-before+1, func(i int) bool { return w.take(before, i) })
	case length != unknown:
		return library.Each(w.m, w.args, w.length-length+1, func(i int) bool { return w.take(i, length) })
	case after != unknown:
		return library.Each(w.m, w.args, w.length-after+1, func(i int) bool { return w.take(i, w.length-after-i) })
	}
	start, size := 0, -1
	return w.m.Solutions(w.args, func() (ok, more bool) {
		size++
		if start+size > w.length {
			start++
			size = 0
		}
		return w.take(start, size), start < w.length
	})
}

func (w window) locate(part string, before, after int) bool {
	length := indexOf(w.m, part).length
	if before == unknown && after == unknown {
		return w.search(part, length)
	}
	if before == unknown {
		before = w.length - after - length
	}
	return w.holds(before, length) && sameText(w.m, w.slice(w.m, before, length), part)
}

// search tries each place where part occurs. It looks one ahead, so that the last leaves no choice.
func (w window) search(part string, length int) bool {
	offset := find(w.m, w.text, part)
	if offset < 0 {
		return false
	}
	start := Length(w.m, w.text[:offset])
	return w.m.Solutions(w.args, func() (ok, more bool) {
		ok = w.holds(start, length)
		_, step := utf8.DecodeRuneInString(w.text[offset:])
		gap := find(w.m, w.text[offset+step:], part)
		if step == 0 || gap < 0 {
			return ok, false
		}
		start += Length(w.m, w.text[offset:offset+step+gap])
		offset += step + gap
		return ok, true
	})
}

// find is strings.Index, paid for by how far it had to look.
func find(m *machine.Machine, text, part string) int {
	at := strings.Index(text, part)
	if at < 0 {
		m.Scan(len(text))
	} else {
		m.Scan(at + len(part))
	}
	return at
}

// findIgnoringCase lowers only the text, as SWI-Prolog does: a capital in the part must match exactly.
func findIgnoringCase(m *machine.Machine, args []term.Term) bool {
	text, part := Of(m, args[0]), Of(m, args[2])
	m.Spend(len(text) + len(part))
	wanted := count(m, args[1])
	lowered := strings.ToLower(text)
	needle := strings.ToLower(part)
	original, capitals := indexOf(m, text), []rune(part)
	for offset, start := 0, 0; ; {
		gap := find(m, lowered[offset:], needle)
		if gap < 0 {
			return false
		}
		start += Length(m, lowered[offset:offset+gap])
		m.Spend(len(part) + term.WorkPerGas)
		if (wanted == unknown || wanted == start) && hasCapitals(original.slice(m, start, len(capitals)), capitals) {
			return m.Unify(args[1], term.Integer(start))
		}
		_, step := utf8.DecodeRuneInString(lowered[offset+gap:])
		if step == 0 {
			return false
		}
		offset += gap + step
		start++
	}
}

func hasCapitals(text string, wanted []rune) bool {
	for i, r := range []rune(text) {
		if isUpper(wanted[i]) && r != wanted[i] {
			return false
		}
	}
	return true
}

func stringCode(m *machine.Machine, args []term.Term) bool {
	at, x := count(m, args[0]), indexOf(m, Of(m, args[1]))
	try := func(i int) bool {
		r, _ := utf8.DecodeRuneInString(x.text[x.offset(m, i):])
		return m.Unify(args[0], term.Integer(i+1)) && m.Unify(args[2], term.Integer(r))
	}
	if at == unknown {
		return library.Each(m, args, x.length, try)
	}
	return at >= 1 && at <= x.length && try(at-1)
}
