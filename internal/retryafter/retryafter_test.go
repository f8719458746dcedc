package retryafter

import (
	"math"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestParse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		date := func(from time.Duration) string { return time.Now().Add(from).UTC().Format(http.TimeFormat) }
		for value, want := range map[string]time.Duration{
			"":                 0,
			"soon":             0,
			"-3":               0,
			"NaN":              0,
			"7":                7 * time.Second,
			"0.25":             250 * time.Millisecond,
			"1e300":            math.MaxUint32 * time.Second,
			date(time.Minute):  time.Minute,
			date(-time.Minute): 0,
		} {
			if got := Parse(value); got != want {
				t.Errorf("Parse(%q) = %s, want %s", value, got, want)
			}
		}
	})
}

func TestSecondsTakesAnItemOfAList(t *testing.T) {
	if got := Seconds(" 7 "); got != 7*time.Second {
		t.Errorf("got %s, want 7s", got)
	}
}
