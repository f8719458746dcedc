package console

import (
	"testing"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/api"
)

func TestTheOutcomeSaysWhoWasFirst(t *testing.T) {
	late := &durableclause.TooLateError{Settlement: api.Settlement{Granted: true, By: "the editor"}}
	timedOut := &durableclause.TooLateError{Settlement: api.Settlement{TimedOut: true, Reason: "nobody answered within 1h"}}
	for want, errs := range map[string][]error{
		"Denied 2 requests.": {nil, nil},
		"Your response was not used: the request was already denied: nobody answered within 1h.": {timedOut},
		"Denied 1 of 4 requests. 2 were already approved by the editor. 1 was no longer open.":   {late, nil, durableclause.ErrNotFound, late},
	} {
		results := settlements{verb: "Denied", total: len(errs)}
		for _, err := range errs {
			results.add(err)
		}
		if got := results.outcome().Text; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
