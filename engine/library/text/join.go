package text

import (
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

func defineJoining(l *machine.Library) {
	atomic := func(m *machine.Machine, t term.Term) string { return atomicText(m, t, "atomic") }
	l.Define("atom_concat", 3, func(m *machine.Machine, args []term.Term) bool { return concat(m, args, Atom, atomic) })
	l.Define("string_concat", 3, func(m *machine.Machine, args []term.Term) bool { return concat(m, args, String, atomic) })
	l.Define("text_concat", 3, func(m *machine.Machine, args []term.Term) bool { return concat(m, args, commonForm(args), Of) })
	for _, joiner := range []struct {
		name string
		form Form
	}{{"atomic_list_concat", Atom}, {"concat_atom", Atom}, {"atomics_to_string", String}} {
		l.Define(joiner.name, 2, func(m *machine.Machine, args []term.Term) bool {
			return m.Unify(args[1], join(m, args[0], "", joiner.form))
		})
		l.Define(joiner.name, 3, func(m *machine.Machine, args []term.Term) bool { return joinOrSplit(m, args, joiner.form) })
	}
}

// commonForm is a string if any of the texts is one, else a list like the first that is a list, else an atom.
func commonForm(texts []term.Term) Form {
	form := Atom
	for _, t := range texts {
		if _, isString := t.(term.String); isString {
			return String
		}
		if cell, isList := term.Match(t, term.ConsName, 2); isList && form == Atom {
			form = Chars
			if term.IsInteger(term.Deref(cell[0])) {
				form = Codes
			}
		}
	}
	return form
}

func concat(m *machine.Machine, args []term.Term, form Form, read func(*machine.Machine, term.Term) string) bool {
	front, back := args[0], args[1]
	if !term.IsVar(front) && !term.IsVar(back) {
		a, b := read(m, front), read(m, back)
		if term.IsVar(args[2]) {
			return m.Unify(args[2], form.Join(m, []string{a, b}, ""))
		}
		whole := read(m, args[2])
		return len(whole) == len(a)+len(b) && sameText(m, whole[:len(a)], a) && sameText(m, whole[len(a):], b)
	}
	whole := read(m, args[2])
	switch {
	case !term.IsVar(front):
		part := read(m, front)
		m.Scan(len(part))
		return strings.HasPrefix(whole, part) && m.Unify(back, form.Slice(m, whole, len(part), len(whole)))
	case !term.IsVar(back):
		part := read(m, back)
		m.Scan(len(part))
		return strings.HasSuffix(whole, part) && m.Unify(front, form.Slice(m, whole, 0, len(whole)-len(part)))
	}
	cut := 0
	return m.Solutions(args, func() (ok, more bool) {
		ok = m.Unify(front, form.Slice(m, whole, 0, cut)) && m.Unify(back, form.Slice(m, whole, cut, len(whole)))
		_, step := utf8.DecodeRuneInString(whole[cut:])
		cut += step
		return ok, step > 0
	})
}

func join(m *machine.Machine, list term.Term, separator string, form Form) term.Term {
	const usualItems = 8
	texts, size := make([]string, 0, usualItems), 0
	tail := m.EachItem(list, func(item term.Term) bool {
		m.Spend(term.WorkPerGas / 2)
		text, ok := FromAtomic(m, item)
		texts = append(texts, text)
		size += len(text) + len(separator)
		m.Reserve(size)
		return ok
	})
	if tail != term.Nil {
		// Items throws for a bad list, which is blamed before a bad item.
		items := m.Items(list)
		panic(m.TypeError("text", items[len(texts)-1]))
	}
	return form.Join(m, texts, separator)
}

func joinOrSplit(m *machine.Machine, args []term.Term, form Form) bool {
	separator := atomicText(m, args[1], "text")
	if tail := m.EachItem(args[0], func(item term.Term) bool { return !term.IsVar(item) }); tail != nil && !term.IsVar(tail) {
		return m.Unify(args[2], join(m, args[0], separator, form))
	}
	whole := atomicText(m, args[2], "atomic")
	if separator == "" {
		panic(m.DomainError("non_empty_atom", args[1]))
	}
	m.Scan(len(whole))
	var fields []term.Term
	for field := range strings.SplitSeq(whole, separator) {
		fields = appendField(m, fields, Atom.Excerpt(m, field))
	}
	return m.Unify(args[0], m.List(fields...))
}
