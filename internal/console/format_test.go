package console

import (
	"testing"
	"time"

	"github.com/durableclause/durableclause/api"
)

func TestAmountsAreWrittenForPeople(t *testing.T) {
	for want, got := range map[string]string{
		"40 ms":       duration(40 * time.Millisecond),
		"2 s":         duration(2 * time.Second),
		"1 min 30 s":  duration(90 * time.Second),
		"3 h":         duration(3 * time.Hour),
		"7 d 1 h":     duration(169 * time.Hour),
		"12,000 rows": plural(12_000, "row"),
		"1.5 MB":      size(1_500_000),
		"12.35":       cost(api.Tally{Tokens: 1, Cost: 12.349}),
		"unknown":     cost(api.Tally{Tokens: 1}),
		"Østfold.":    sentence("østfold"),
		"it is shut":  reason("the skill failed\n  task(…)\nbecause it is shut"),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
