package streams

import (
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

func defineControl(l *machine.Library) {
	l.Define("open_string", 2, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[1], NewInput(m, text.Of(m, args[0])))
	})
	l.Define("close", 1, closeStream)
	l.Define("is_stream", 1, func(m *machine.Machine, args []term.Term) bool { return find(m, args[0]) != nil })
	l.Define("current_input", 1, func(m *machine.Machine, args []term.Term) bool { return isCurrent(m, args[0], currentInputName) })
	l.Define("current_output", 1, func(m *machine.Machine, args []term.Term) bool { return isCurrent(m, args[0], currentOutputName) })
	l.Define("set_input", 1, func(m *machine.Machine, args []term.Term) bool {
		tables.Of(m).input = Input(m, args[0])
		return true
	})
	l.Define("set_output", 1, func(m *machine.Machine, args []term.Term) bool {
		tables.Of(m).selection().output = Output(m, args[0])
		return true
	})
	l.Define("set_stream", 2, setStream)
	l.Define("$stream_state", 2, streamState)
}

func isCurrent(m *machine.Machine, t, role term.Term) bool {
	if term.IsVar(t) {
		return m.Unify(t, lookUp(m, role))
	}
	return lookUp(m, t) == lookUp(m, role)
}

func closeStream(m *machine.Machine, args []term.Term) bool {
	s, t := lookUp(m, args[0]), tables.Of(m)
	if s == t.userInput || s == t.userOutput || s == t.userError {
		return true
	}
	if t.input == s {
		t.input = t.userInput
	}
	if t.selection().output == s {
		t.selection().output = t.userOutput
	}
	if t.aliases[s.alias] == s {
		delete(t.aliases, s.alias)
	}
	s.closed = true
	s.source = ""
	s.offset = 0
	return s.OnClose == nil || m.Call(s.OnClose)
}

// streamOptions has, besides alias, only settings that change nothing for text in memory.
var streamOptions = library.Options{
	Predicate: "set_stream",
	Supported: "alias(Atom) buffer(full|line|false) buffer_size(Nonneg) close_on_abort(Bool) close_on_exec(Bool) " +
		"encoding(utf8|UTF-8|text) eof_action(eof_code) newline(posix) record_position(true) tty(false) type(text)",
}

func setStream(m *machine.Machine, args []term.Term) bool {
	s := lookUp(m, args[0])
	for name, value := range streamOptions.Read(m, m.List(args[1])) {
		if name == "alias" {
			m.Charge(streamBytes + len(library.AtomName(m, value)))
			s.alias = value
			tables.Of(m).aliases[value] = s
		}
	}
	return true
}

var stateName = term.Intern("state")

// streamState is '$stream_state'(+Stream, -state(IsInput, Alias, Characters, Line, Column)). No alias is [].
func streamState(m *machine.Machine, args []term.Term) bool {
	s := lookUp(m, args[0])
	return m.Unify(args[1], m.New(stateName, term.Bool(s.kind == input), s.alias,
		term.Integer(s.at.characters), term.Integer(s.at.line+1), term.Integer(s.at.column)))
}

// listed is '$listed'(?Name, ?Arity, -Head): each of the skill's own predicates.
func listed(m *machine.Machine, args []term.Term) bool {
	predicates := m.OwnPredicates()
	return library.Each(m, args, len(predicates), func(i int) bool {
		key := predicates[i].Key
		if !m.Unify(args[3], machine.ModuleName(m.Store, key.Module)) || !m.Unify(args[0], m.NameOf(key.Name)) || !m.Unify(args[1], term.Integer(key.Arity)) {
			return false
		}
		if key.Arity == 0 {
			return m.Unify(args[2], args[0])
		}
		head := m.Alloc(key.Name, key.Arity)
		for i := range head.Args {
			head.Args[i] = m.NewVar()
		}
		return m.Unify(args[2], head)
	})
}
