package durableclause_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	schedulepb "go.temporal.io/api/schedule/v1"
	"go.temporal.io/server/service/worker/scheduler"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/durableclause/durableclause/internal/calendar"
)

// These tests hold package calendar against Temporal's own. They are here because this package's tests link the server anyway.

var specBuilder = scheduler.NewSpecBuilder(func() int { return 0 }, func() int { return 0 })

func canonicalSpec(cron, zone string) *schedulepb.ScheduleSpec {
	return must(specBuilder.NewCompiledSpec(&schedulepb.ScheduleSpec{CronString: calendar.CronStrings(cron), TimezoneName: zone})).CanonicalForm()
}

func temporalTimes(spec *schedulepb.ScheduleSpec, after, until time.Time) (times []time.Time) {
	compiled := must(specBuilder.NewCompiledSpec(spec))
	for {
		next := must(compiled.GetNextTime("", after)).Next
		if !next.After(after) || next.After(until) {
			return times
		}
		times = append(times, next)
		after = next
	}
}

func TestTimesAroundAChangeOfTheClocks(t *testing.T) {
	for _, c := range []struct{ zone, cron, from, want string }{
		{"Europe/Berlin", "30 2 * * *", "2026-03-28", "28 02:30, 29 03:00, 30 02:30"},
		{"Europe/Berlin", "30 2 * * *", "2093-03-28", "28 02:30, 29 03:00, 30 02:30"},
		{"Europe/Berlin", "0,30 2,3 * * SUN", "2026-03-28", "29 03:00, 29 03:30"},
		{"Europe/Berlin", "30 2 * * MON-FRI", "2026-03-28", "30 02:30"},
		{"Europe/Berlin", "30 2 29 * MON", "2026-03-28", "29 03:00, 30 02:30"},
		{"Europe/Berlin", "30 2 * * *", "2026-10-24", "24 02:30, 25 02:30, 26 02:30"},
		{"Europe/Berlin", "30 1 * * *", "2026-10-24", "24 01:30, 25 01:30, 26 01:30"},
		{"Europe/Berlin", "30 1,2 25 * *", "2026-10-24", "25 01:30, 25 02:30"},
		{"Europe/London", "30 0 * * *", "2026-10-24", "24 00:30, 25 00:30, 26 00:30"},
		{"America/New_York", "30 2 * * *", "2026-03-07", "07 02:30, 08 03:00, 09 02:30"},
		{"America/New_York", "30 2 * * *", "2006-04-01", "01 02:30, 02 03:00, 03 02:30"},
		{"America/New_York", "30 1 * * *", "2026-10-31", "31 01:30, 01 01:30, 02 01:30"},
		{"America/Santiago", "0 0 * * *", "2026-09-05", "05 00:00, 06 01:00, 07 00:00"},
		{"America/Santiago", "0 9 * * SUN", "2026-09-05", "06 09:00"},
		{"America/Santiago", "0 9 * * SAT", "2026-09-05", "05 09:00"},
		{"America/Santiago", "30 23 * * *", "2026-04-03", "03 23:30, 04 23:30, 05 23:30"},
		{"Australia/Lord_Howe", "15 2 * * *", "2026-10-03", "03 02:15, 04 02:30, 05 02:15"},
		{"Australia/Lord_Howe", "45 1 * * *", "2026-04-04", "04 01:45, 05 01:45, 06 01:45"},
		{"Antarctica/Troll", "30 1 * * *", "2026-03-28", "28 01:30, 29 03:00, 30 01:30"},
	} {
		spec := canonicalSpec(c.cron, c.zone)
		after := must(time.ParseInLocation(time.DateOnly, c.from, must(time.LoadLocation(c.zone)))).Add(-time.Second)
		until := after.AddDate(0, 0, 3)
		shown := must(calendar.Of(spec)).Correct(temporalTimes(spec, after, until.AddDate(0, 1, 0)), after)
		shown = slices.DeleteFunc(shown, until.Before)
		must(calendar.AddDaylightEntries(spec))
		times := must(calendar.Of(spec))
		fired := slices.DeleteFunc(temporalTimes(spec, after, until), times.IsSurplus)
		for what, list := range map[string][]time.Time{"shown before the mend": shown, "fired": fired} {
			var got []string
			for _, at := range list {
				got = append(got, at.In(times.Zone).Format("02 15:04"))
			}
			if strings.Join(got, ", ") != c.want {
				t.Errorf("%s in %s, %s: got %v, want %s", c.cron, c.zone, what, got, c.want)
			}
		}
	}
}

func TestJitterHidesNoTimeAndShowsNoneTwice(t *testing.T) {
	spec := canonicalSpec("30 1,2 * * *", "America/New_York")
	spec.Jitter = durationpb.New(20 * time.Minute)
	must(calendar.AddDaylightEntries(spec))
	after := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	if shown := must(calendar.Of(spec)).Correct(temporalTimes(spec, after, after.AddDate(1, 0, 0)), after); len(shown) != 2*365 {
		t.Errorf("a year has %d times", len(shown))
	}
}

func TestAnHourlyScheduleKeepsItsPace(t *testing.T) {
	for _, zone := range []string{"Europe/Berlin", "America/New_York"} {
		spec := canonicalSpec("30 * * * *", zone)
		after := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
		want := temporalTimes(spec, after, after.AddDate(1, 0, 0))
		must(calendar.AddDaylightEntries(spec))
		fired := must(calendar.Of(spec)).Correct(temporalTimes(spec, after, after.AddDate(1, 0, 0)), after)
		if !slices.EqualFunc(fired, want, time.Time.Equal) {
			t.Errorf("%s has %d times in a year, want %d", zone, len(fired), len(want))
		}
	}
}

func TestACronExpressionIsShownAsItWasWritten(t *testing.T) {
	for _, cron := range []string{"0 7 * * MON-FRI", "*/15 9-17/2 1,15 jan-Mar *", "5/20 0 13 * friday", "0 0 * * 5-7", "0 0 * * 1/2", "0 0 */2 * 7", "@weekly"} {
		if got, _ := must(calendar.Of(canonicalSpec(cron, "UTC"))).Expression(cron); got != cron {
			t.Errorf("%q is shown as %q", cron, got)
		}
	}
	if got, _ := must(calendar.Of(canonicalSpec("15 8 * * MON-FRI", "UTC"))).Expression("0 7 * * *"); got != "15 8 * * 1-5" {
		t.Errorf("times that were edited are shown as %q", got)
	}
}
