package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	_ "time/tzdata" // A schedule's zone must not depend on what the machine has installed.

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.temporal.io/api/enums/v1"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/calendar"
	"github.com/durableclause/durableclause/internal/cli/cmdline"
)

// overlap is a flag for a policy, named as the temporal command names it.
type overlap enums.ScheduleOverlapPolicy

const overlapNames = "Skip, BufferOne, BufferAll, CancelOther, TerminateOther or AllowAll"

func (o *overlap) Type() string { return "policy" }

func (o *overlap) String() string {
	if *o == 0 {
		return ""
	}
	return enums.ScheduleOverlapPolicy(*o).String()
}

func (o *overlap) Set(text string) error {
	for name, value := range enums.ScheduleOverlapPolicy_shorthandValue {
		if value != 0 && strings.EqualFold(name, text) {
			*o = overlap(value)
			return nil
		}
	}
	return errors.New("it is one of " + overlapNames)
}

// timingFlags say when a schedule fires.
type timingFlags struct {
	durableclause.Timing
	given *pflag.FlagSet
}

func (f *timingFlags) add(command *cobra.Command) {
	f.given = command.Flags()
	f.given.StringVar(&f.Cron, "cron", "", "fire at the times of `EXPR`: minute, hour, day, month and weekday")
	f.given.Var((*cmdline.Duration)(&f.Every), "every", "fire at this interval, counted from midnight UTC")
	f.given.StringVar(&f.TimeZone, "time-zone", "", "read --cron in `ZONE`, such as Europe/Oslo (default this machine's)")
	f.given.Var((*overlap)(&f.Overlap), "overlap-policy", "what to do while the last run is open: "+overlapNames+" (default Skip)")
	f.given.Var((*cmdline.Duration)(&f.CatchupWindow), "catchup-window", "still fire for a time that was missed at most this long ago (default 365d)")
	f.given.Var((*cmdline.Duration)(&f.Jitter), "jitter", "fire up to this much later, at random")
	f.given.BoolVar(&f.PauseOnFailure, "pause-on-failure", false, "pause the schedule when a run fails")
	command.MarkFlagsMutuallyExclusive("cron", "every")
}

// applyTo changes only what was given.
func (f *timingFlags) applyTo(timing *durableclause.Timing) (err error) {
	if f.given.Changed("cron") || f.given.Changed("every") {
		timing.Custom = false
	}
	for name, apply := range map[string]func(){
		"cron": func() {
			timing.Cron = strings.TrimSpace(f.Cron)
			timing.Every = 0
		},
		"every": func() {
			timing.Cron = ""
			timing.Every = f.Every
		},
		"time-zone":        func() { timing.TimeZone = f.TimeZone },
		"overlap-policy":   func() { timing.Overlap = f.Overlap },
		"catchup-window":   func() { timing.CatchupWindow = f.CatchupWindow },
		"jitter":           func() { timing.Jitter = f.Jitter },
		"pause-on-failure": func() { timing.PauseOnFailure = f.PauseOnFailure },
	} {
		if f.given.Changed(name) {
			apply()
		}
	}
	if timing.TimeZone == "" {
		timing.TimeZone, err = localZone()
	}
	return err
}

// localZone returns the name of this machine's time zone, which Go does not tell.
func localZone() (string, error) {
	name, isSet := os.LookupEnv("TZ")
	if !isSet {
		var err error
		name, err = os.Readlink("/etc/localtime")
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			name = "unknown"
		}
	}
	if _, rest, isPath := strings.Cut(name, "zoneinfo/"); isPath {
		name = rest
	}
	name = cmp.Or(strings.TrimPrefix(name, ":"), "UTC")
	if _, err := time.LoadLocation(name); err != nil {
		return "", errors.New("this machine's time zone has no name; give --time-zone, as in Europe/Oslo")
	}
	return name, nil
}

// parseTime takes RFC 3339, or a date with or without a time in a zone. A bare date is the day's start or end.
func parseTime(text string, zone *time.Location, endOfDay bool) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	for _, layout := range []string{time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if wall, err := time.Parse(layout, text); err == nil {
			return calendar.Instant(wall, zone), nil
		}
	}
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return day, fmt.Errorf("%q is not a time such as 2030-01-31, '2030-01-31 07:00' or 2030-01-31T07:00:00Z", text)
	}
	if endOfDay {
		return calendar.Instant(day.AddDate(0, 0, 1), zone).Add(-time.Second), nil
	}
	return calendar.Instant(day, zone), nil
}
