package schedules

import (
	"testing"
)

func TestAnUpdateKeepsWhatOthersChanged(t *testing.T) {
	version := func(cron, zone, job string) Version {
		return Version{Timing: Timing{Cron: cron, TimeZone: zone}, Job: job}
	}
	base := version("@daily", "UTC", "old")
	for name, c := range map[string]struct {
		stored, wanted Version
		// want is zero for a conflict.
		want Version
	}{
		"nobody else":      {stored: base, wanted: version("@hourly", "UTC", "new"), want: version("@hourly", "UTC", "new")},
		"another field":    {stored: version("@daily", "CET", "old"), wanted: version("@daily", "UTC", "new"), want: version("@daily", "CET", "new")},
		"the same change":  {stored: version("@daily", "CET", "old"), wanted: version("@daily", "CET", "old"), want: version("@daily", "CET", "old")},
		"both the times":   {stored: version("@weekly", "UTC", "old"), wanted: version("@hourly", "UTC", "old")},
		"both the job":     {stored: version("@daily", "UTC", "theirs"), wanted: version("@daily", "UTC", "new")},
		"perhaps an undo":  {stored: version("@daily", "CET", "old"), wanted: base},
		"no change at all": {stored: base, wanted: base, want: base},
	} {
		got, fits := c.stored.merge(base, c.wanted)
		if fits != (c.want != Version{}) || fits && got != c.want {
			t.Errorf("%s: got %+v, %t", name, got, fits)
		}
	}
}
