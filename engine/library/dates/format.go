package dates

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// layouts are the directives that Go's time package can write.
var layouts = map[string]string{
	"a": "Mon", "A": "Monday", "b": "Jan", "h": "Jan", "B": "January", "d": "02", "e": "_2", "H": "15", "I": "03",
	"j": "002", "m": "01", "M": "04", "p": "PM", "P": "pm", "S": "05", "y": "06", "z": "-0700", ":z": "-07:00", "Z": "MST",
	"c": "Mon Jan _2 15:04:05 2006", "+": "Mon Jan _2 15:04:05 2006", "D": "01/02/06", "x": "01/02/06",
	"r": "03:04:05 PM", "R": "15:04", "T": "15:04:05", "X": "15:04:05", "n": "\n", "t": "\t", "%": "%",
}

// formatTime is '$format_time'(+Format, +StampOrDate, -String).
func formatTime(m *machine.Machine, args []term.Term) bool {
	var t moment
	if term.IsNumber(args[1]) {
		t = momentOfStamp(m, args[1])
	} else {
		t = momentOfDate(m, args[1])
	}
	var out strings.Builder
	for rest, more := text.Of(m, args[0]), true; more; {
		var literal string
		literal, rest, more = strings.Cut(rest, "%")
		m.Reserve(out.Len() + len(literal))
		m.Spend(4*term.WorkPerGas + len(literal)/term.WorkPerGas)
		out.WriteString(literal)
		if !more {
			break
		}
		modifier := len(rest) - len(strings.TrimLeft(rest, ":0123456789"))
		_, size := utf8.DecodeRuneInString(rest[modifier:])
		directive := rest[:modifier+size]
		written, ok := t.directive(directive)
		if !ok {
			panic(m.ExistenceError("format", m.Atom("%"+directive)))
		}
		out.WriteString(written)
		rest = rest[len(directive):]
	}
	return m.Unify(args[2], m.String(out.String()))
}

func (t moment) directive(name string) (string, bool) {
	if layout, ok := layouts[name]; ok {
		return t.Format(layout), true
	}
	weekYear, week := t.ISOWeek()
	sinceMonday := (int(t.Weekday()) + 6) % 7
	switch name {
	case "Y":
		return strconv.Itoa(t.Year()), true
	case "F":
		return strconv.Itoa(t.Year()) + t.Format("-01-02"), true
	case "C":
		return twoDigits(t.Year() / 100), true
	case "G":
		return strconv.Itoa(weekYear), true
	case "g":
		return twoDigits(weekYear % 100), true
	case "V":
		return twoDigits(week), true
	case "U":
		return twoDigits((t.YearDay() + 6 - int(t.Weekday())) / 7), true
	case "W":
		return twoDigits((t.YearDay() + 6 - sinceMonday) / 7), true
	case "u":
		return strconv.Itoa(sinceMonday + 1), true
	case "w":
		return strconv.Itoa(int(t.Weekday())), true
	case "k":
		return fmt.Sprintf("%2d", t.Hour()), true
	case "l":
		return fmt.Sprintf("%2s", t.Format("3")), true
	case "s":
		return strconv.FormatFloat(float64(t.Unix())+t.fraction, 'f', 0, 64), true
	case "f":
		return t.decimals(6), true
	}
	if len(name) == 2 && name[1] == 'f' && '1' <= name[0] && name[0] <= '9' {
		return t.decimals(int(name[0] - '0')), true
	}
	return "", false
}

func twoDigits(n int) string { return fmt.Sprintf("%02d", n) }

// decimals never rounds up to the next second, which %S would not show.
func (t moment) decimals(places int) string {
	scale := math.Pow10(places)
	return fmt.Sprintf("%0*d", places, int(min(math.Round(t.fraction*scale), scale-1)))
}
