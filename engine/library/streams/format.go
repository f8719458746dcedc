package streams

import (
	"errors"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
	"github.com/durableclause/durableclause/engine/version"
)

// formatter is a call of format/3 under way. It is an object so that it can wait while ~@ runs a goal.
type formatter struct {
	term.Handle
	m        *machine.Machine
	to       sink
	template string
	args     []term.Term
	page     columnBuffer
	// module is where the goal of a ~@ is called.
	module term.Atom
}

// directive is what follows a tilde.
type directive struct {
	letter rune
	// count is the numeric argument, or absent.
	count int
}

const absent = -1

func (d directive) countOr(usual int) int {
	if d.count == absent {
		return usual
	}
	return d.count
}

var formatCallName = term.Intern("$format_call")

func format(m *machine.Machine, to sink, template, arguments term.Term) bool {
	args, isList := m.AsList(arguments)
	if !isList {
		args = []term.Term{arguments}
	}
	f := &formatter{m: m, to: to, args: args}
	if _, isQualified := term.Match(template, term.Colon, 2); isQualified && m.Version.Has(version.Modules) {
		f.module, template = machine.StripModule(m.Store, machine.User, template)
	}
	f.template = text.Proper(m, template)
	f.page.at.column = to.column()
	return f.run()
}

// resumeFormat is '$format_resume'(+Formatter, +Output), which follows the goal of a ~@.
func resumeFormat(m *machine.Machine, args []term.Term) bool {
	f, ok := args[0].(*formatter)
	if !ok {
		panic(m.TypeError("formatter", args[0]))
	}
	f.put(text.Of(m, args[1]))
	return f.run()
}

func (f *formatter) Count(c *term.Census) {
	c.Add(f.args...)
	c.Add(f.to.result, f.to.tail)
	if f.to.stream != nil {
		c.Add(f.to.stream)
	}
	c.AddText(f.template)
	c.AddBytes(len(f.page.text))
}

func (f *formatter) run() bool {
	if f.to.stream == nil {
		return f.runDirectives()
	}
	// What came before a mistake still reaches the stream.
	var ok bool
	err := term.Try(func() { ok = f.runDirectives() })
	if _, isThrown := errors.AsType[*term.Thrown](err); isThrown {
		f.to.deliver(f.m, string(f.page.text))
	}
	if err != nil {
		panic(err)
	}
	return ok
}

func (f *formatter) runDirectives() bool {
	for {
		literal, rest, more := strings.Cut(f.template, "~")
		f.put(literal)
		f.template = rest
		if !more {
			break
		}
		f.m.Spend(term.WorkPerGas)
		d := f.readDirective()
		if d.letter == '@' {
			return f.m.Call(formatCallName, machine.Qualify(f.m.Store, f.module, f.next()), f)
		}
		if d.letter == 'p' && text.HasPortray(f.m) {
			return f.m.Call(formatCallName, f.m.New(printHookedName, currentOutputName, f.next()), f)
		}
		if d.letter == 'W' && text.HasPortray(f.m) {
			return f.m.Call(formatCallName, f.m.New(writeHookedName, currentOutputName, f.next(), f.next()), f)
		}
		f.runDirective(d)
	}
	if len(f.args) > 0 {
		panic(f.mistake("too many arguments"))
	}
	return f.to.deliver(f.m, string(f.page.text))
}

func (f *formatter) mistake(message string) *term.Thrown {
	return f.m.Error("format", f.m.Atom(message))
}

func (f *formatter) put(s string) { f.page.put(f.m, s) }

func (f *formatter) next() term.Term {
	if len(f.args) == 0 {
		panic(f.mistake("not enough arguments"))
	}
	arg := term.Deref(f.args[0])
	f.args = f.args[1:]
	return arg
}

func (f *formatter) readRune() rune {
	r, size := utf8.DecodeRuneInString(f.template)
	if size == 0 {
		panic(f.mistake("truncated format specification"))
	}
	f.m.Spend(1)
	f.template = f.template[size:]
	return r
}

func (f *formatter) readDirective() directive {
	d := directive{letter: f.readRune(), count: absent}
	switch d.letter {
	case '*':
		count, ok := f.next().(term.Integer)
		if !ok || count < 0 || count > math.MaxInt32 {
			panic(f.mistake("no or negative integer for `*' argument"))
		}
		d.count = int(count)
		d.letter = f.readRune()
	case '`':
		d.count = int(f.readRune())
		d.letter = f.readRune()
	default:
		for ; '0' <= d.letter && d.letter <= '9'; d.letter = f.readRune() {
			d.count = 10*d.countOr(0) + int(d.letter-'0')
			if d.count > math.MaxInt32 {
				panic(f.mistake("argument overflow"))
			}
		}
	}
	// The colon asks for the locale's digit groups, and there is no locale.
	if d.letter == ':' {
		d.letter = f.readRune()
	}
	return d
}

func (f *formatter) runDirective(d directive) {
	m := f.m
	switch d.letter {
	case 'w':
		f.put(written(m, f.next()))
	case 'q':
		f.put(library.WriteQuoted(m, f.next()))
	case 'p':
		f.put(printed(m, f.next()))
	case 'k':
		f.put(syntax.WriteCanonical(m.Store, f.next()))
	case 'W':
		t := f.next()
		f.put(writtenWith(m, t, f.next()))
	case 'a':
		f.put(f.textArgument("a", text.FromAtomic))
	case 's':
		f.put(f.textArgument("s", textOtherThanNumber))
	case 'c':
		f.page.repeat(m, f.character(f.next()), d.countOr(1))
	case 'd', 'D', 'I', 'r', 'R':
		f.put(f.integer(d))
	case 'e', 'f', 'g':
		f.put(f.real(d))
	case 'i':
		f.next()
	case '~':
		f.put("~")
	case 'n':
		f.page.repeat(m, '\n', d.countOr(1))
	case 'N':
		if f.page.at.column > 0 {
			f.put("\n")
		}
	case 't':
		f.page.addFill(m, f.character(term.Integer(d.countOr(' '))))
	case '|':
		f.page.stopAt(m, d.countOr(f.page.at.column))
	case '+':
		f.page.stopAt(m, f.page.lastStop+d.countOr(usualColumnWidth))
	default:
		panic(m.ExistenceError("format_character", m.Atom(string(d.letter))))
	}
}

func textOtherThanNumber(m *machine.Machine, t term.Term) (string, bool) {
	s, ok := text.From(m, t)
	return s, ok && !term.IsNumber(t)
}

func (f *formatter) textArgument(letter string, read func(*machine.Machine, term.Term) (string, bool)) string {
	arg := f.next()
	s, ok := read(f.m, arg)
	if !ok {
		panic(f.wrongArgument(letter, arg))
	}
	return s
}

func (f *formatter) character(arg term.Term) rune {
	code, ok := arg.(term.Integer)
	if !ok || code < 0 {
		panic(f.wrongArgument("c", arg))
	}
	if code > utf8.MaxRune || !utf8.ValidRune(rune(code)) {
		panic(f.m.RepresentationError("code_point"))
	}
	return rune(code)
}

func (f *formatter) wrongArgument(letter string, arg term.Term) *term.Thrown {
	return f.m.Explain(f.m.Error("format_argument_type", f.m.Atom(letter), arg), "format's ~"+letter+" cannot print this; ~w prints anything")
}

// written spares numbers and text the setting up of a term writer.
func written(m *machine.Machine, t term.Term) string {
	if s, ok := text.FromAtomic(m, t); ok {
		return s
	}
	return library.Write(m, t)
}

func printed(m *machine.Machine, t term.Term) string {
	return syntax.Write(m.Store, t, syntax.WriteOptions{
		Ops:            library.Env.Of(m).Syntax.Ops,
		Quoted:         true,
		NumberVars:     true,
		UnicodeEscapes: true,
	})
}
