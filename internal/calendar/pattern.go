// Package calendar works out the times of a Temporal schedule as a person expects them when the clocks change:
// a time that is skipped fires at the next valid one, and a time that occurs twice fires once.
package calendar

import (
	"time"

	schedulepb "go.temporal.io/api/schedule/v1"
)

// The years that Temporal's calendars know.
const (
	firstYear = 2000
	lastYear  = 2100
)

// set holds the values of one field. A year counts from firstYear.
type set [lastYear - firstYear + 1]bool

func span(first, last int) (values set) {
	for i := first; i <= last; i++ {
		values[i] = true
	}
	return values
}

func only(value int) set { return span(value, value) }

var (
	allHours    = span(0, 23)
	allWeekdays = span(0, 6)
	allYears    = span(0, lastYear-firstYear)
)

func (s *set) has(value int) bool { return value >= 0 && value < len(s) && s[value] }

func setOf(ranges []*schedulepb.Range, base int) (values set) {
	for _, r := range ranges {
		last := min(int(max(r.GetEnd(), r.GetStart()))-base, len(values)-1)
		for i := max(int(r.GetStart())-base, 0); i <= last; i += int(max(r.GetStep(), 1)) {
			values[i] = true
		}
	}
	return values
}

func (s *set) ranges(base int) (ranges []*schedulepb.Range) {
	for i, isSet := range s {
		value := int32(i + base)
		switch {
		case isSet && s.has(i-1):
			ranges[len(ranges)-1].End = value
		case isSet:
			ranges = append(ranges, &schedulepb.Range{Start: value, End: value, Step: 1})
		}
	}
	return ranges
}

// pattern is one entry of a schedule's calendar. It matches the readings of a wall clock that fit all of its fields.
type pattern struct {
	second, minute, hour, day, month, weekday, year set
}

func patternOf(entry *schedulepb.StructuredCalendarSpec) pattern {
	p := pattern{
		second:  setOf(entry.GetSecond(), 0),
		minute:  setOf(entry.GetMinute(), 0),
		hour:    setOf(entry.GetHour(), 0),
		day:     setOf(entry.GetDayOfMonth(), 0),
		month:   setOf(entry.GetMonth(), 0),
		weekday: setOf(entry.GetDayOfWeek(), 0),
		year:    setOf(entry.GetYear(), firstYear),
	}
	if len(entry.GetYear()) == 0 {
		p.year = allYears
	}
	return p
}

func (p *pattern) entry(comment string) *schedulepb.StructuredCalendarSpec {
	return &schedulepb.StructuredCalendarSpec{
		Second:     p.second.ranges(0),
		Minute:     p.minute.ranges(0),
		Hour:       p.hour.ranges(0),
		DayOfMonth: p.day.ranges(0),
		Month:      p.month.ranges(0),
		DayOfWeek:  p.weekday.ranges(0),
		Year:       p.year.ranges(firstYear),
		Comment:    comment,
	}
}

func (p *pattern) matchesDate(t time.Time) bool {
	year, month, day := t.Date()
	return p.year.has(year-firstYear) && p.month.has(int(month)) && p.day.has(day) && p.weekday.has(int(t.Weekday()))
}

func (p *pattern) matchesHour(t time.Time) bool { return p.hour.has(t.Hour()) && p.matchesDate(t) }

func (p *pattern) matchesMinute(t time.Time) bool {
	return p.minute.has(t.Minute()) && p.matchesHour(t)
}

func (p *pattern) matches(t time.Time) bool { return p.second.has(t.Second()) && p.matchesMinute(t) }

// isHourly says that the pattern names no time of day. As in cron, it goes on at its pace when the clocks change.
func (p *pattern) isHourly() bool { return p.hour == allHours }

// latest returns the last match after one time and up to another, which must be in whole seconds.
func (p *pattern) latest(after, t time.Time, accepts func(time.Time) bool) (time.Time, bool) {
	// Clocks change on a quarter of an hour, so a longer step could pass a match.
	const quarter = 15
	for t.After(after) {
		back := 1
		switch {
		case !p.matchesHour(t):
			back += t.Minute()%quarter*60 + t.Second()
		case !p.minute.has(t.Minute()):
			back += t.Second()
		case p.second.has(t.Second()) && accepts(t):
			return t, true
		}
		t = t.Add(-time.Duration(back) * time.Second)
	}
	return time.Time{}, false
}
