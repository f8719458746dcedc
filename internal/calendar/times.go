package calendar

import (
	"slices"
	"time"

	schedulepb "go.temporal.io/api/schedule/v1"
)

// Times are those at which a schedule should fire, before jitter.
type Times struct {
	Zone *time.Location
	spec *schedulepb.ScheduleSpec
	// given are the user's entries. Those that they need added may differ from those stored, until AddDaylightEntries.
	given, added, stored []pattern
	excluded             []pattern
}

// Of reads a spec as Temporal describes it.
func Of(spec *schedulepb.ScheduleSpec) (*Times, error) {
	zone, err := time.LoadLocation(spec.GetTimezoneName())
	if data := spec.GetTimezoneData(); len(data) > 0 {
		zone, err = time.LoadLocationFromTZData(spec.GetTimezoneName(), data)
	}
	if err != nil {
		return nil, err
	}
	t := &Times{Zone: zone, spec: spec}
	for _, entry := range spec.GetStructuredCalendar() {
		if isAdded(entry) {
			t.stored = append(t.stored, patternOf(entry))
		} else {
			t.given = append(t.given, patternOf(entry))
		}
	}
	for _, entry := range spec.GetExcludeStructuredCalendar() {
		t.excluded = append(t.excluded, patternOf(entry))
	}
	t.added = t.additions()
	return t, nil
}

func matchesAny(patterns []pattern, t time.Time) bool {
	for i := range patterns {
		if patterns[i].matches(t) {
			return true
		}
	}
	return false
}

// Latest returns the last of the times after one time and up to another.
func (t *Times) Latest(after, until time.Time) (latest time.Time, found bool) {
	if start := t.spec.GetStartTime(); start != nil && start.AsTime().After(after) {
		after = start.AsTime().Add(-time.Nanosecond)
	}
	if end := t.spec.GetEndTime(); end != nil && end.AsTime().Before(until) {
		until = end.AsTime()
	}
	until = until.Truncate(time.Second).In(t.Zone)
	latest = after
	for _, interval := range t.spec.GetInterval() {
		every := max(interval.GetInterval().GetSeconds(), 1)
		last := until.Unix() - (until.Unix()-interval.GetPhase().GetSeconds())%every
		for ; time.Unix(last, 0).After(latest); last -= every {
			if candidate := time.Unix(last, 0).In(t.Zone); !matchesAny(t.excluded, candidate) {
				latest = candidate
			}
		}
	}
	for _, p := range slices.Concat(t.given, t.added) {
		candidate, ok := p.latest(latest, until, func(match time.Time) bool {
			return !matchesAny(t.excluded, match) && (p.isHourly() || inZone(wallClock(match), t.Zone).Equal(match))
		})
		if ok {
			latest = candidate
		}
	}
	return latest, latest.After(after)
}

// Has reports whether a time that Temporal fires for is one of them.
func (t *Times) Has(at time.Time) bool {
	at = at.In(t.Zone)
	if _, found := t.Latest(at.Add(-time.Second), at); found {
		return true
	}
	// Temporal may fire for the first of a repeated time in place of the second.
	return inZone(wallClock(at), t.Zone).After(at) && matchesAny(t.given, at)
}

// IsSurplus reports whether Temporal fires for a time only because the clocks change. It does for both of a repeated time,
// and in some zones for a time an hour or a day after the right one. No entry of a calendar can prevent that.
func (t *Times) IsSurplus(at time.Time) bool {
	at = at.In(t.Zone)
	if t.Has(at) {
		return false
	}
	if matchesAny(t.stored, at) {
		return true
	}
	const reach = 26 * time.Hour
	for range changes(t.Zone, at.Add(-reach), at.Add(reach)) {
		return slices.ContainsFunc(t.given, func(p pattern) bool { return p.second.has(at.Second()) })
	}
	return false
}

// Correct turns Temporal's list of the times after one, which has their jitter, into those that get a run.
func (t *Times) Correct(listed []time.Time, after time.Time) []time.Time {
	jitter := t.spec.GetJitter().AsDuration()
	var corrected []time.Time
	last := after.Add(-jitter - time.Second)
	for _, at := range listed {
		nominal, found := t.Latest(last, at)
		switch {
		case jitter == 0 && t.IsSurplus(at):
		case jitter == 0, found && at.Sub(nominal) <= jitter:
			corrected = append(corrected, at.In(t.Zone))
			last = at
		}
	}
	if t.hasDaylightEntries() || len(listed) == 0 {
		return corrected
	}
	// A worker is about to add the entries to the schedule.
	for until := listed[len(listed)-1]; ; {
		nominal, found := t.Latest(after, until)
		if !found {
			break
		}
		isListed := slices.ContainsFunc(corrected, func(at time.Time) bool { return !at.Before(nominal) && at.Sub(nominal) <= jitter })
		if !isListed && matchesAny(t.added, nominal) {
			corrected = append(corrected, nominal)
		}
		until = nominal.Add(-time.Second)
	}
	slices.SortFunc(corrected, time.Time.Compare)
	return corrected
}
