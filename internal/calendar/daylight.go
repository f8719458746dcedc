package calendar

import (
	"iter"
	"slices"
	"time"

	schedulepb "go.temporal.io/api/schedule/v1"
)

// addedComment marks the entries that AddDaylightEntries adds. Schedules have it stored, so it cannot be reworded.
const addedComment = "dcctl: for the day when the clocks go forward"

func isAdded(entry *schedulepb.StructuredCalendarSpec) bool {
	return entry.GetComment() == addedComment
}

// AddDaylightEntries gives a schedule's calendar the entries that make Temporal fire on the days when the clocks go forward, in place
// of those that it had for other times or another zone. It reports whether that changed anything.
func AddDaylightEntries(spec *schedulepb.ScheduleSpec) (changed bool, err error) {
	times, err := Of(spec)
	if err != nil || times.hasDaylightEntries() {
		return false, err
	}
	spec.StructuredCalendar = slices.DeleteFunc(spec.StructuredCalendar, isAdded)
	for i := range times.added {
		spec.StructuredCalendar = append(spec.StructuredCalendar, times.added[i].entry(addedComment))
	}
	return true, nil
}

func (t *Times) hasDaylightEntries() bool { return slices.Equal(t.added, t.stored) }

// wallClock returns what a clock in t's zone shows, as a time in UTC.
func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// inZone reads a wall clock as Go does, and Temporal with it: of a repeated time it takes the first west of Greenwich, and else the second.
func inZone(wall time.Time, zone *time.Location) time.Time {
	return time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), zone)
}

// Instant returns when a zone's clocks show the date and time that wall has in UTC, or the next valid time if they skip that.
func Instant(wall time.Time, zone *time.Location) time.Time {
	t := inZone(wall, zone)
	start, end := t.ZoneBounds()
	switch wallClock(t).Compare(wall) {
	case 1:
		return start
	case -1:
		return end
	}
	return t
}

// changes returns the instants in a period at which a zone's clocks are set, and by how much.
func changes(zone *time.Location, from, until time.Time) iter.Seq2[time.Time, time.Duration] {
	return func(yield func(time.Time, time.Duration) bool) {
		for t := from.In(zone); t.Before(until); {
			_, end := t.ZoneBounds()
			if end.IsZero() || end.After(until) {
				return
			}
			if !end.After(t) {
				// Beyond its tables, Go ends a leap year a day early.
				t = t.Add(24 * time.Hour)
				continue
			}
			_, before := t.Zone()
			_, after := end.Zone()
			if after != before && !yield(end, time.Duration(after-before)*time.Second) {
				return
			}
			t = end
		}
	}
}

// dated is a pattern for one date.
type dated struct {
	pattern
	date time.Time
}

func onDate(clock pattern, date time.Time) dated {
	clock.year = only(date.Year() - firstYear)
	clock.month = only(int(date.Month()))
	clock.day = only(date.Day())
	clock.weekday = only(int(date.Weekday()))
	if lacksMidnight(date) {
		clock.weekday = allWeekdays
	}
	return dated{pattern: clock, date: date}
}

// lacksMidnight holds for a day whose midnight is read as part of the day before. Temporal then takes it for that weekday.
func lacksMidnight(t time.Time) bool {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, t.Location()).Day() != t.Day()
}

// additions returns the entries that Temporal needs to fire for all of the given patterns.
func (t *Times) additions() []pattern {
	var needed []dated
	if !slices.ContainsFunc(t.given, func(p pattern) bool { return !p.isHourly() || p.weekday != allWeekdays }) {
		return nil
	}
	from := time.Date(firstYear, time.January, 2, 0, 0, 0, 0, time.UTC)
	until := time.Date(lastYear, time.December, 31, 0, 0, 0, 0, time.UTC)
	for change, shift := range changes(t.Zone, from, until) {
		if shift < 0 {
			continue
		}
		if t.skips(change, shift) && !matchesAny(t.given, change) {
			clock := pattern{hour: only(change.Hour()), minute: only(change.Minute()), second: only(change.Second())}
			needed = append(needed, onDate(clock, change))
		}
		for _, p := range t.given {
			if p.weekday != allWeekdays && p.matchesDate(change) && lacksMidnight(change) {
				needed = append(needed, onDate(p, change))
			}
		}
	}
	return merge(needed)
}

// skips reports whether the clocks pass over one of the times as they go forward.
func (t *Times) skips(change time.Time, shift time.Duration) bool {
	end := wallClock(change)
	for i := range t.given {
		p := &t.given[i]
		_, found := p.latest(end.Add(-shift-time.Second), end.Add(-time.Second), func(wall time.Time) bool { return !matchesAny(t.excluded, wall) })
		if found && !p.isHourly() {
			return true
		}
	}
	return false
}

// merge makes few entries of many dates, since people see them in the Temporal UI. Most zones need one, such as
// "Sundays from 25 to 31 March". An entry grows only while it matches no date but those needed.
func merge(needed []dated) []pattern {
	var merged []pattern
	var counts []int
	for _, next := range needed {
		isPlaced := false
		for i, entry := range merged {
			wider := next.pattern
			wider.day = entry.day
			wider.year = entry.year
			if wider != entry {
				continue
			}
			wider.day[next.date.Day()] = true
			wider.year[next.date.Year()-firstYear] = true
			if wider.countDates(next.date.Month()) == counts[i]+1 {
				merged[i] = wider
				counts[i]++
				isPlaced = true
				break
			}
		}
		if !isPlaced {
			merged = append(merged, next.pattern)
			counts = append(counts, 1)
		}
	}
	return merged
}

func (p *pattern) countDates(month time.Month) (count int) {
	for year, hasYear := range p.year {
		for day := 1; hasYear && day <= 31; day++ {
			if p.day[day] && p.matchesDate(time.Date(firstYear+year, month, day, 0, 0, 0, 0, time.UTC)) {
				count++
			}
		}
	}
	return count
}
