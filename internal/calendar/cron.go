package calendar

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// CronStrings returns what to give Temporal for a cron expression.
// Cron fires when the day or the weekday matches, and Temporal only when both do.
func CronStrings(cron string) []string {
	restricts := func(field string) bool { return field[0] != '*' && field != "?" }
	fields := strings.Fields(cron)
	if len(fields) != 5 || !restricts(fields[2]) || !restricts(fields[4]) {
		return []string{cron}
	}
	return []string{
		strings.Join([]string{fields[0], fields[1], fields[2], fields[3], "*"}, " "),
		strings.Join([]string{fields[0], fields[1], "*", fields[3], fields[4]}, " "),
	}
}

// Expression returns the times as a cron expression or as an interval, or neither if neither can say them.
// Temporal keeps no expression, so the one that the user wrote is returned unless the times have been edited since.
func (t *Times) Expression(written string) (cron string, every time.Duration) {
	intervals := t.spec.GetInterval()
	switch {
	case len(intervals) == 1 && len(t.given) == 0 && intervals[0].GetPhase().AsDuration() == 0:
		return "", intervals[0].GetInterval().AsDuration()
	case len(intervals) > 0:
		return "", 0
	case t.isCron(written):
		return written, 0
	case len(t.given) != 1:
		return "", 0
	}
	p := &t.given[0]
	cron = strings.Join([]string{minutes.format(&p.minute), hours.format(&p.hour), days.format(&p.day), months.format(&p.month), weekdays.format(&p.weekday)}, " ")
	if !t.isCron(cron) {
		return "", 0
	}
	return cron, 0
}

func (t *Times) isCron(cron string) bool {
	return slices.EqualFunc(CronStrings(cron), t.given, func(expression string, given pattern) bool {
		parsed, ok := parseCron(expression)
		return ok && parsed == given
	})
}

var cronWords = map[string]string{
	"@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *", "@monthly": "0 0 1 * *", "@weekly": "0 0 * * 0",
	"@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@hourly": "0 * * * *",
}

// parseCron is only for comparing. It is Temporal that checks an expression, and says what is wrong with it.
func parseCron(expression string) (p pattern, ok bool) {
	if meaning, isWord := cronWords[expression]; isWord {
		expression = meaning
	}
	texts := strings.Fields(expression)
	if len(texts) != 5 {
		return p, false
	}
	p.second = only(0)
	p.year = allYears
	ok = minutes.parse(texts[0], &p.minute) && hours.parse(texts[1], &p.hour) && days.parse(texts[2], &p.day) &&
		months.parse(texts[3], &p.month) && weekdays.parse(texts[4], &p.weekday)
	// Both 0 and 7 are Sunday.
	p.weekday[0] = p.weekday[0] || p.weekday[7]
	p.weekday[7] = false
	return p, ok
}

// field is one of the five of a cron expression.
type field struct {
	first, last int
	// names stand for the values from the first on.
	names string
}

var (
	minutes  = field{first: 0, last: 59}
	hours    = field{first: 0, last: 23}
	days     = field{first: 1, last: 31}
	months   = field{first: 1, last: 12, names: "january february march april may june july august september october november december"}
	weekdays = field{first: 0, last: 7, names: "sunday monday tuesday wednesday thursday friday saturday"}
)

func (f field) parse(text string, into *set) bool {
	for part := range strings.SplitSeq(text, ",") {
		bounds, stepText, hasStep := strings.Cut(part, "/")
		fromText, toText, isRange := strings.Cut(bounds, "-")
		from := f.value(fromText)
		to := from
		switch {
		case bounds == "*":
			from = f.first
			to = f.last
		case isRange:
			to = f.value(toText)
		case hasStep:
			to = f.last
		}
		step, err := strconv.Atoi(stepText)
		if !hasStep {
			step = 1
		}
		if hasStep && err != nil || step < 1 || from < f.first || to < from || to > f.last {
			return false
		}
		for value := from; value <= to; value += min(step, len(into)) {
			into[value] = true
		}
	}
	return true
}

// value is negative for a text that is neither a number nor the start of a name.
func (f field) value(text string) int {
	for i, name := range strings.Fields(f.names) {
		if len(text) > 1 && strings.HasPrefix(name, strings.ToLower(text)) {
			return f.first + i
		}
	}
	value, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return value
}

func (f field) format(values *set) string {
	if *values == span(f.first, f.last) || f == weekdays && *values == allWeekdays {
		return "*"
	}
	var parts []string
	for _, r := range values.ranges(0) {
		if r.GetStart() == r.GetEnd() {
			parts = append(parts, fmt.Sprint(r.GetStart()))
		} else {
			parts = append(parts, fmt.Sprintf("%d-%d", r.GetStart(), r.GetEnd()))
		}
	}
	return strings.Join(parts, ",")
}
