package csv

import (
	"strings"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/streams"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// writeRows is '$csv_write_rows'(+Stream, +Rows, +Dialect).
func writeRows(m *machine.Machine, args []term.Term) bool {
	stream := streams.Output(m, args[0])
	separator := dialectOf(m, args[2]).separator
	var line []byte
	for _, row := range m.Items(args[1]) {
		line = line[:0]
		for i, field := range fieldsOf(m, row) {
			if i > 0 {
				line = append(line, separator...)
			}
			line = appendField(m, line, field, separator)
		}
		line = append(line, "\r\n"...)
		stream.Write(m, string(line))
	}
	return true
}

func fieldsOf(m *machine.Machine, row term.Term) []term.Term {
	c, ok := row.(*term.Compound)
	if !ok || c.Name == term.DictName || c.Name == term.ConsName {
		panic(m.Explain(m.TypeError("csv_row", row), "a row is a term such as row(a, b)"))
	}
	return c.Args
}

func appendField(m *machine.Machine, line []byte, field term.Term, separator string) []byte {
	field = term.Deref(field)
	if _, isCompound := field.(*term.Compound); isCompound || term.IsVar(field) {
		panic(m.Explain(m.TypeError("number", field), "a field is a number, an atom or a string"))
	}
	written := library.Write(m, field)
	m.Spend(term.WorkPerGas + len(written)/4)
	m.Reserve(len(line) + 2*len(written))
	if !strings.ContainsAny(written, "\"\r\n") && !strings.Contains(written, separator) {
		return append(line, written...)
	}
	line = append(line, '"')
	line = append(line, strings.ReplaceAll(written, `"`, `""`)...)
	return append(line, '"')
}
