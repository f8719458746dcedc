// Package dates converts between time stamps, date/9 terms and text.
// A run has no zone of its own, so local time is UTC.
package dates

import (
	"embed"
	"math"
	"time"

	"github.com/durableclause/durableclause/engine/arith"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

//go:embed *.pl
var sources embed.FS

// Part is this package's share of the library.
var Part = library.Part{Title: "Dates and times", Define: define, Prolog: sources, Modules: []string{"date"}}

func define(l *machine.Library) {
	l.Define("stamp_date_time", 3, stampDateTime)
	l.Define("date_time_stamp", 2, func(m *machine.Machine, args []term.Term) bool {
		return m.Unify(args[1], momentOfDate(m, args[0]).stamp())
	})
	l.Define("$format_time", 3, formatTime)
	l.Define("parse_time", 3, parseTime)
}

var (
	dateName  = term.Intern("date")
	utcName   = term.Intern("UTC")
	floatName = term.Intern("float")
	localName = term.Intern("local")
)

// moment is a whole second in some zone, and the fraction of a second after it.
type moment struct {
	time.Time
	fraction float64
}

func (t moment) stamp() term.Term { return term.Float(float64(t.Unix()) + t.fraction) }

// Go's calendar is exact within these, and no sum of them overflows.
const (
	maxSeconds = 1 << 55
	maxField   = 1 << 31
)

// splitSeconds returns the whole and fractional parts of a number.
func splitSeconds(m *machine.Machine, t term.Term) (int64, float64) {
	var seconds float64
	switch n := term.Deref(t).(type) {
	case term.Integer:
		seconds = float64(n)
	case term.Float:
		seconds = float64(n)
	case *term.BigInt:
		panic(m.RepresentationError("time"))
	case *term.Rational:
		seconds = float64(arith.Eval(m.Store, m.New(floatName, n)).(term.Float))
	default:
		panic(m.TypeError("float", t))
	}
	if math.IsNaN(seconds) || math.Abs(seconds) > maxSeconds {
		panic(m.RepresentationError("time"))
	}
	m.Spend(10 * term.WorkPerGas)
	whole := math.Floor(seconds)
	return int64(whole), seconds - whole
}

func field(m *machine.Machine, t term.Term) int {
	n := library.Int(m, t)
	if n > maxField || n < -maxField {
		panic(m.RepresentationError("int"))
	}
	return n
}

func momentOfStamp(m *machine.Machine, stamp term.Term) moment {
	whole, fraction := splitSeconds(m, stamp)
	return moment{Time: time.Unix(whole, 0).UTC(), fraction: fraction}
}

// zoneWest returns the zone of an offset in SWI-Prolog's sense: seconds west of Greenwich.
func zoneWest(name string, west int) *time.Location { return time.FixedZone(name, -west) }

// momentOfDate reads date/3 or date/9, whose fields may be out of range. It fills in an unbound zone.
func momentOfDate(m *machine.Machine, t term.Term) moment {
	c, ok := t.(*term.Compound)
	if !ok || !c.Is(dateName, 3) && !c.Is(dateName, 9) {
		panic(m.TypeError("time", t))
	}
	year := field(m, c.Args[0])
	month := time.Month(field(m, c.Args[1]))
	day := field(m, c.Args[2])
	if len(c.Args) == 3 {
		return moment{Time: time.Date(year, month, day, 0, 0, 0, 0, time.UTC)}
	}
	hour, minute := field(m, c.Args[3]), field(m, c.Args[4])
	seconds, fraction := splitSeconds(m, c.Args[5])
	if term.IsVar(c.Args[6]) {
		for i, value := range []term.Term{term.Integer(0), utcName, term.False} {
			if term.IsVar(c.Args[6+i]) {
				m.Unify(c.Args[6+i], value)
			}
		}
	}
	name, _ := term.AtomText(term.Deref(c.Args[7]))
	if name == "" || name == "-" {
		name = "UTC"
	}
	return moment{Time: time.Date(year, month, day, hour, minute, int(seconds), 0, zoneWest(name, field(m, c.Args[6]))), fraction: fraction}
}

func stampDateTime(m *machine.Machine, args []term.Term) bool {
	t, west := momentOfStamp(m, args[0]), 0
	var zone, summer term.Term = utcName, term.Minus
	switch {
	case args[2] == localName:
		summer = term.False
	case args[2] == utcName:
	case term.IsAtom(args[2]):
		panic(m.DomainError("timezone", args[2]))
	default:
		west = field(m, args[2])
		zone = term.Minus
	}
	at := t.In(zoneWest("", west))
	return m.Unify(args[1], m.New(dateName,
		term.Integer(at.Year()), term.Integer(at.Month()), term.Integer(at.Day()), term.Integer(at.Hour()), term.Integer(at.Minute()),
		term.Float(float64(at.Second())+t.fraction), term.Integer(west), zone, summer))
}
