package limits

import (
	"encoding/json"
	"testing"
	"time"
)

// Workers of two builds read each other's heartbeats during an upgrade.
func TestAHeartbeatOfTheFirstReleaseIsReadWhole(t *testing.T) {
	const heartbeat = `{
		"limit": {"requestsPerMinute": 300, "callsAtOnce": 8},
		"pace": {"pausedUntil": "2027-01-02T08:00:00Z", "safeGap": 1000000000, "recovered": "2027-01-02T08:01:00Z", "spells": 2}}`
	paused := time.Date(2027, time.January, 2, 8, 0, 0, 0, time.UTC)
	want := status{
		Limit: Limit{RequestsPerMinute: 300, CallsAtOnce: 8},
		Pace:  pace{PausedUntil: paused, SafeGap: time.Second, Recovered: paused.Add(time.Minute), Slowdowns: 2},
	}
	var got status
	if err := json.Unmarshal([]byte(heartbeat), &got); err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}
