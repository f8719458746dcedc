package run

import (
	"github.com/durableclause/durableclause/api"
)

// Observer is told what runs do, for traces and metrics. It is told nothing during a replay, and has no bearing on a run.
type Observer interface {
	// Traceparent names a span of a run for the activities below it, or is empty if runs are not traced.
	Traceparent(run Observed, span string) string
	// Began is told only of runs and requests.
	Began(run Observed, span api.Span)
	Ended(run Observed, span api.Span)
}

// Observed is the run that a span belongs to.
type Observed struct {
	ID, Skill string
	Job       api.Job
	// FirstHistory is the same in all of a run's histories, and differs from any other run's.
	FirstHistory string
	// Caller is the traceparent of the span that submitted it, if any.
	Caller string
}
