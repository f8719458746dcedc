package csv

import (
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// dialect is the term that csv_options/2 makes.
type dialect struct {
	separator    string
	ignoreQuotes bool
	strip        bool
	convert      bool
	letterCase   string
	functor      term.Atom
	// arity is unbound until the first row is read, unless an option gave it.
	arity      term.Term
	matchArity bool
	// comment starts the lines to skip at the top. It is empty if there are none.
	comment string
}

var dialectName = term.Intern("csv_options")

func dialectOf(m *machine.Machine, t term.Term) dialect {
	args, ok := term.Match(t, dialectName, 9)
	if !ok {
		panic(m.Explain(m.TypeError("csv_options", t), "csv_options/2 makes these from a list"))
	}
	if !term.IsVar(args[6]) {
		library.Int(m, args[6])
	}
	comment, _ := term.Text(args[8])
	return dialect{
		separator:    string(text.Rune(m, args[0])),
		ignoreQuotes: library.Bool(m, args[1]),
		strip:        library.Bool(m, args[2]),
		convert:      library.Bool(m, args[3]),
		letterCase:   library.AtomName(m, args[4]),
		functor:      m.Functor(library.AtomName(m, args[5])),
		arity:        args[6],
		matchArity:   library.Bool(m, args[7]),
		comment:      comment,
	}
}
