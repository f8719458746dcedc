package schedules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	schedulepb "go.temporal.io/api/schedule/v1"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/durableclause/durableclause/internal/calendar"
	"github.com/durableclause/durableclause/internal/hint"
)

// Timing is the Go client's, which documents its fields.
type Timing struct {
	Cron           string
	Every          time.Duration
	Custom         bool
	TimeZone       string
	Jitter         time.Duration
	Overlap        enums.ScheduleOverlapPolicy
	CatchupWindow  time.Duration
	PauseOnFailure bool
}

// Check returns the first mistake in it.
func (t Timing) Check() error {
	const (
		longestCron     = 200
		shortestCatchup = 10 * time.Second
	)
	fields := strings.Fields(t.Cron)
	_, zoneErr := time.LoadLocation(t.TimeZone)
	switch {
	case (t.Cron == "") == (t.Every == 0) && !t.keepsCustom():
		return &hint.Error{Before: "a schedule needs either ", Remedy: hint.CronOrEvery}
	case t.Cron != "" && (len(t.Cron) > longestCron || len(fields) != 5 && (len(fields) != 1 || fields[0][0] != '@')):
		return fmt.Errorf("a cron expression has five fields (minute, hour, day, month, weekday), as in '0 7 * * MON-FRI', which %.50q has not", t.Cron)
	case t.Every != 0 && t.Every < time.Second:
		return errors.New("a schedule fires at most once a second")
	case zoneErr != nil || t.TimeZone == "" || t.TimeZone == "Local":
		return fmt.Errorf("there is no time zone %q; name one as Europe/Oslo is named", t.TimeZone)
	case t.Jitter < 0:
		return errors.New("the jitter cannot be negative")
	case t.CatchupWindow != 0 && t.CatchupWindow < shortestCatchup:
		return errors.New("the catch-up window is at least 10s")
	}
	return nil
}

func (t Timing) keepsCustom() bool { return t.Custom && t.Cron == "" && t.Every == 0 }

func (t Timing) spec() client.ScheduleSpec {
	spec := client.ScheduleSpec{TimeZoneName: t.TimeZone, Jitter: t.Jitter}
	if t.Cron == "" {
		spec.Intervals = []client.ScheduleIntervalSpec{{Every: t.Every}}
	} else {
		spec.CronExpressions = calendar.CronStrings(t.Cron)
	}
	return spec
}

// recurrence is the part of a Timing that names its times.
type recurrence struct {
	cron  string
	every time.Duration
}

func (t Timing) recurrence() recurrence { return recurrence{cron: t.Cron, every: t.Every} }

// merge takes over the fields in which wanted differs from base. It returns false if t has a third value in one of them.
func (t Timing) merge(base, wanted Timing) (Timing, bool) {
	times := t.recurrence()
	fits := []bool{
		wanted.keepsCustom() || mergeField(&times, base.recurrence(), wanted.recurrence()),
		mergeField(&t.TimeZone, base.TimeZone, wanted.TimeZone),
		mergeField(&t.Jitter, base.Jitter, wanted.Jitter),
		mergeField(&t.Overlap, base.Overlap, wanted.Overlap),
		mergeField(&t.CatchupWindow, base.CatchupWindow, wanted.CatchupWindow),
		mergeField(&t.PauseOnFailure, base.PauseOnFailure, wanted.PauseOnFailure),
	}
	t.Cron = times.cron
	t.Every = times.every
	return t, !slices.Contains(fits, false)
}

// timing is read from the schedule itself, which may have been edited in Temporal.
func (s *Stored) timing() Timing {
	spec := s.Schedule.GetSpec()
	policies := s.Schedule.GetPolicies()
	cron, every := s.times.Expression(s.args.Cron)
	return Timing{
		Cron:           cron,
		Every:          every,
		Custom:         cron == "" && every == 0,
		TimeZone:       cmp.Or(spec.GetTimezoneName(), "UTC"),
		Jitter:         spec.GetJitter().AsDuration(),
		Overlap:        policies.GetOverlapPolicy(),
		CatchupWindow:  policies.GetCatchupWindow().AsDuration(),
		PauseOnFailure: policies.GetPauseOnFailure(),
	}
}

// setTiming leaves the calendar as it is unless the times differ.
func (s *Stored) setTiming(timing Timing) {
	before := s.timing()
	spec := s.Schedule.GetSpec()
	if timing.recurrence() != before.recurrence() {
		s.args.Cron = timing.Cron
		spec.StructuredCalendar = nil
		spec.Interval = nil
		if timing.Cron == "" {
			spec.Interval = []*schedulepb.IntervalSpec{{Interval: durationpb.New(timing.Every)}}
		} else {
			spec.CronString = calendar.CronStrings(timing.Cron)
		}
	}
	if timing.TimeZone != before.TimeZone {
		spec.TimezoneName = timing.TimeZone
		spec.TimezoneData = nil
	}
	s.args.TimeZone = timing.TimeZone
	spec.Jitter = durationpb.New(timing.Jitter)
	s.Schedule.Policies = cmp.Or(s.Schedule.GetPolicies(), &schedulepb.SchedulePolicies{})
	policies := s.Schedule.GetPolicies()
	policies.OverlapPolicy = timing.Overlap
	policies.PauseOnFailure = timing.PauseOnFailure
	policies.CatchupWindow = nil
	if timing.CatchupWindow != 0 {
		policies.CatchupWindow = durationpb.New(timing.CatchupWindow)
	}
}
