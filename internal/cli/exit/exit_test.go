package exit

import (
	"fmt"
	"strings"
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/hint"
)

func TestAFollowerWithoutTheKeyLearnsThatTheRunGoesOn(t *testing.T) {
	err := StoppedFollowing(t.Context(), "run", nil, "tidal", durableclause.ErrMissingKey)
	if CodeOf(err) != BadUsage || !strings.Contains(err.Error(), "has not stopped the run. With the key: dcctl watch tidal") {
		t.Errorf("got %v, with the code %d", err, CodeOf(err))
	}
}

func TestAnErrorOfTheClientGetsDcctlsFlag(t *testing.T) {
	skill := durableclause.Source(`agent_main(Name) :- param(topic, Topic), answer("{Name} {Topic}").`)
	bind := func(column string) error {
		rows, _ := durableclause.NewRows([]string{column}, []any{"x"})
		_, err := durableclause.Bind(&durableclause.BatchSettings{Run: durableclause.Input{Skill: skill}}, rows)
		return err
	}
	_, noTimes := new(durableclause.ScheduleSettings).Check("daily")
	for want, err := range map[string]error{
		"; give --arg COLUMN for each argument\nThe columns are: other": bind("other"),
		", or give --param topic=VALUE\nThe columns are: name":          bind("name"),
		"a schedule needs either --cron or --every":                     noTimes,
		"; see 'dcctl batch --help'":                                    &hint.Error{Before: "; see ", Remedy: hint.BatchHandle},
		"--overlap-policy AllowAll":                                     &hint.Error{Remedy: hint.AllowOverlap},
	} {
		if _, got := Report(t.Context(), fmt.Errorf("wrapped: %w", err)); !strings.Contains(got, want) {
			t.Errorf("got %q, want it to have %q", got, want)
		}
	}
}
