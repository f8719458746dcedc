package markup

import (
	"math"
	"strconv"
	"strings"

	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/syntax"
	"github.com/durableclause/durableclause/engine/term"
)

const decimalDigits = "0123456789"

// ParseNumber reads a number as XML Schema writes it.
func ParseNumber(m *machine.Machine, written string) (term.Term, bool) {
	m.Spend(1 + len(written))
	switch written {
	case "INF", "+INF":
		return term.Float(math.Inf(1)), true
	case "-INF":
		return term.Float(math.Inf(-1)), true
	case "NaN":
		return term.Float(math.NaN()), true
	}
	if strings.Trim(written, decimalDigits+"+-.eE") != "" {
		return nil, false
	}
	if !strings.ContainsAny(written, ".eE") {
		return syntax.ParseNumber(m.Store, written)
	}
	value, err := strconv.ParseFloat(written, 64)
	return term.Float(value), err == nil
}

func numberString(m *machine.Machine, args []term.Term) bool {
	if !term.IsVar(args[1]) {
		number, ok := ParseNumber(m, text.Of(m, args[1]))
		if !ok {
			panic(m.Explain(m.Error("syntax_error", m.Atom("xsd_number")), "the text is not a number"))
		}
		return m.Unify(args[0], number)
	}
	if term.IsInteger(args[0]) {
		return m.Unify(args[1], m.String(text.Of(m, args[0])))
	}
	value, ok := args[0].(term.Float)
	if !ok {
		panic(m.TypeError("number", args[0]))
	}
	return m.Unify(args[1], m.String(formatDouble(float64(value))))
}

func formatDouble(value float64) string {
	switch {
	case math.IsNaN(value):
		return "NaN"
	case math.IsInf(value, 1):
		return "INF"
	case math.IsInf(value, -1):
		return "-INF"
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(value, 'E', -1, 64), "E")
	if !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	power, _ := strconv.Atoi(exponent)
	return mantissa + "E" + strconv.Itoa(power)
}
