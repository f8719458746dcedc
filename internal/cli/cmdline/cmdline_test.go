package cmdline

import (
	"testing"
)

func TestADurationMayBeInDays(t *testing.T) {
	for text, want := range map[string]string{"7d": "7d", "48h": "2d", "90m": "1h30m", "1h": "1h", "30s": "30s", "0": "0"} {
		var d Duration
		if err := d.Set(text); err != nil || d.String() != want {
			t.Errorf("%q gave %s and %v", text, &d, err)
		}
	}
	for _, text := range []string{"", "d", "-1h", "-1d", "1.5d", "week"} {
		if new(Duration).Set(text) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
