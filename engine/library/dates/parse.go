package dates

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/durableclause/durableclause/engine/library/text"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

var iso8601 = regexp.MustCompile(`^(?<year>\d{4})` +
	`(?:-?(?<month>\d\d)-?(?<day>\d\d)|-(?<monthAlone>\d\d)|-?W(?<week>\d\d)-?(?<weekday>[1-7])|-?(?<yearDay>\d{3}))` +
	`(?:[T ](?<hour>\d\d)(?::?(?<minute>\d\d)(?::?(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?)?` +
	`(?:Z| ?UTC|(?<sign>[+-])(?<zoneHours>\d\d)(?::?(?<zoneMinutes>\d\d))?)?)?$`)

// parseTime is parse_time(+Text, ?Format, -Stamp).
func parseTime(m *machine.Machine, args []term.Term) bool {
	source := text.Of(m, args[0])
	m.Spend((20 + len(source)) * term.WorkPerGas)
	if t, ok := parseISO8601(source); ok {
		return m.Unify(args[1], m.Atom("iso_8601")) && m.Unify(args[2], t.stamp())
	}
	t, ok := parseRFC1123(source)
	return ok && m.Unify(args[1], m.Atom("rfc_1123")) && m.Unify(args[2], t.stamp())
}

func parseISO8601(source string) (moment, bool) {
	groups := iso8601.FindStringSubmatch(source)
	if groups == nil {
		return moment{}, false
	}
	part := func(name string) string { return groups[iso8601.SubexpIndex(name)] }
	valid := true
	// number returns least for a part that is left out.
	number := func(name string, least, most int) int {
		n, err := strconv.Atoi(part(name))
		if err != nil {
			return least
		}
		valid = valid && least <= n && n <= most
		return n
	}
	year := number("year", 0, 9999)
	month := max(number("month", 1, 12), number("monthAlone", 1, 12))
	day := max(number("day", 1, 31), number("yearDay", 1, 366))
	if part("week") != "" {
		// The first week is the one with the 4th of January.
		sinceMonday := (int(time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC).Weekday()) + 6) % 7
		day = 4 - sinceMonday + 7*(number("week", 1, 53)-1) + number("weekday", 1, 7) - 1
	}
	west := 60 * (60*number("zoneHours", 0, 23) + number("zoneMinutes", 0, 59))
	if part("sign") == "+" {
		west = -west
	}
	at := time.Date(year, time.Month(month), day, number("hour", 0, 23), number("minute", 0, 59), number("second", 0, 60), 0, zoneWest("", west))
	fraction, err := strconv.ParseFloat("0."+part("fraction"), 64)
	return moment{Time: at, fraction: fraction}, valid && err == nil
}

func parseRFC1123(source string) (moment, bool) {
	for _, zone := range []string{" GMT", " UTC"} {
		if rest, ok := strings.CutSuffix(source, zone); ok {
			source = rest + " +0000"
		}
	}
	at, err := time.ParseInLocation("Mon, 2 Jan 2006 15:04:05 -0700", source, time.UTC)
	return moment{Time: at}, err == nil
}
