package markup

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// timeForm is one of XML Schema's types for dates and times.
type timeForm struct {
	typeName string
	// functor is 0 for a time that is just an integer.
	functor term.Atom
	// layout has a lower-case letter for each field: see timeFields. s is the seconds and z the zone.
	layout string
}

var timeForms = []timeForm{
	{typeName: "date", functor: term.Intern("date"), layout: "y-m-d"},
	{typeName: "dateTime", functor: term.Intern("date_time"), layout: "y-m-dTh:n:s"},
	{typeName: "dateTime", functor: term.Intern("date_time"), layout: "y-m-dTh:n:sz"},
	{typeName: "time", functor: term.Intern("time"), layout: "h:n:s"},
	{typeName: "gMonthDay", functor: term.Intern("month_day"), layout: "m-d"},
	{typeName: "gYearMonth", functor: term.Intern("year_month"), layout: "y-m"},
	{typeName: "gYear", layout: "y"},
	{typeName: "gDay", layout: "d"},
	{typeName: "gMonth", layout: "m"},
}

type timeField struct {
	name              string
	digits, low, high int
}

var timeFields = map[rune]timeField{
	'y': {name: "year", digits: 4, low: -999_999_999, high: 999_999_999},
	'm': {name: "month", digits: 2, low: 1, high: 12},
	'd': {name: "day", digits: 2, low: 1, high: 31},
	'h': {name: "hour", digits: 2, high: 24},
	'n': {name: "minute", digits: 2, high: 59},
	's': {name: "second", digits: 2, high: 60},
	'z': {name: "zone", low: -14 * 3600, high: 14 * 3600},
}

// letters returns the layout without its marks.
func (f timeForm) letters() []rune {
	return slices.DeleteFunc([]rune(f.layout), func(r rune) bool { return timeFields[r].name == "" })
}

// timeString is xsd_time_string(?Time, ?Type, ?Text).
func timeString(m *machine.Machine, args []term.Term) bool {
	m.Spend(16 * term.WorkPerGas)
	for _, form := range timeForms {
		address := m.Atom("http://www.w3.org/2001/XMLSchema#" + form.typeName)
		if !m.Unifiable(args[1], address) {
			continue
		}
		if term.IsVar(args[2]) {
			if values, ok := form.valuesOf(args[0]); ok {
				form.check(m, values)
				return m.Unify(args[1], address) && m.Unify(args[2], m.String(form.write(m, values)))
			}
		} else if values, ok := form.read(m, text.Of(m, args[2])); ok {
			form.check(m, values)
			time := values[0]
			if form.functor != 0 {
				time = m.New(form.functor, values...)
			}
			return m.Unify(args[1], address) && m.Unify(args[0], time)
		}
	}
	if term.IsVar(args[2]) {
		panic(m.TypeError("xsd_time", args[0]))
	}
	panic(m.Explain(m.Error("syntax_error", m.Atom("xsd_time")), "the text is not a date or time of this type"))
}

func (f timeForm) valuesOf(time term.Term) ([]term.Term, bool) {
	if c, ok := time.(*term.Compound); ok {
		return c.Args, c.Is(f.functor, len(f.letters()))
	}
	return []term.Term{time}, f.functor == 0 && term.IsInteger(time)
}

func (f timeForm) check(m *machine.Machine, values []term.Term) {
	for i, letter := range f.letters() {
		field := timeFields[letter]
		value, isFloat := term.Deref(values[i]).(term.Float)
		if !isFloat || letter != 's' {
			value = term.Float(library.Int(m, values[i]))
		}
		if inRange := value >= term.Float(field.low) && value < term.Float(field.high+1); !inRange {
			panic(m.DomainError(field.name, values[i]))
		}
	}
}

func (f timeForm) write(m *machine.Machine, values []term.Term) string {
	var out []byte
	for _, letter := range f.layout {
		field, isField := timeFields[letter]
		if !isField {
			out = append(out, byte(letter))
			continue
		}
		if seconds, isFloat := term.Deref(values[0]).(term.Float); isFloat {
			if seconds < 10 {
				out = append(out, '0')
			}
			out = strconv.AppendFloat(out, max(float64(seconds), 0), 'f', -1, 64)
		} else if n := library.Int(m, values[0]); letter != 'z' {
			out = fmt.Appendf(out, "%.*d", field.digits, n)
		} else {
			out = append(out, formatZone(n)...)
		}
		values = values[1:]
	}
	return string(out)
}

func formatZone(offset int) string {
	sign := "+"
	switch {
	case offset == 0:
		return "Z"
	case offset < 0:
		sign = "-"
		offset = -offset
	}
	return fmt.Sprintf("%s%02d:%02d", sign, offset/3600, offset%3600/60)
}

func (f timeForm) read(m *machine.Machine, rest string) (values []term.Term, ok bool) {
	m.Spend(len(rest))
	for _, letter := range f.layout {
		var value term.Term
		switch _, isField := timeFields[letter]; {
		case !isField:
			rest, ok = strings.CutPrefix(rest, string(letter))
		case letter == 'z':
			value, ok = readZone(m, rest)
			rest = ""
		default:
			value, rest, ok = readField(m, letter, rest)
		}
		if !ok {
			return nil, false
		}
		if value != nil {
			values = append(values, value)
		}
	}
	return values, rest == ""
}

func readField(m *machine.Machine, letter rune, written string) (value term.Term, rest string, ok bool) {
	unsigned := written
	if letter == 'y' {
		unsigned = strings.TrimPrefix(written, "-")
	}
	rest = strings.TrimLeft(unsigned, decimalDigits)
	count, wanted := len(unsigned)-len(rest), timeFields[letter].digits
	if count < wanted || count > wanted && letter != 'y' {
		return nil, "", false
	}
	if fraction, found := strings.CutPrefix(rest, "."); found && letter == 's' {
		rest = strings.TrimLeft(fraction, decimalDigits)
	}
	value, ok = ParseNumber(m, written[:len(written)-len(rest)])
	return value, rest, ok
}

func readZone(m *machine.Machine, written string) (term.Term, bool) {
	if written == "" || written[0] != '+' && written[0] != '-' {
		return term.Integer(0), written == "Z"
	}
	values, ok := timeForm{layout: "h:n"}.read(m, written[1:])
	if !ok {
		return nil, false
	}
	offset := 3600*library.Int(m, values[0]) + 60*library.Int(m, values[1])
	if written[0] == '-' {
		offset = -offset
	}
	return term.Integer(offset), true
}
