package workflows

import (
	"cmp"
	"errors"

	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/engine/effect"
)

// isBlobOutage reports whether an activity's last attempt failed for the blob store. That is not the call's doing, so the run waits it out.
func isBlobOutage(err error) bool {
	for ; err != nil; err = errors.Unwrap(err) {
		if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok && failure.Type() == activities.BlobOutageType {
			return true
		}
	}
	return false
}

// endsTheRun reports whether an activity's error is none for the skill to catch.
func endsTheRun(err error) bool {
	return temporal.IsCanceledError(err) || err != nil && faultOf(err).Kind == activities.LostType
}

// faultOf describes an activity that failed for good, without Temporal's wrapping.
func faultOf(err error) *effect.Fault {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		fault := &effect.Fault{Kind: cmp.Or(failure.Type(), string(provider.Unavailable)), Message: failure.Message()}
		if fault.Kind == effect.ContextTooLong {
			_ = failure.Details(&fault.Window) // Without one, the engine finds the window by trying.
		}
		return fault
	}
	if cause, ok := errors.AsType[*temporal.PanicError](err); ok {
		return &effect.Fault{Kind: activities.PanicType, Message: activities.PanicMessage(cause.Error())}
	}
	if err == nil || temporal.IsTimeoutError(err) {
		return &effect.Fault{Kind: string(provider.Unavailable), Message: "no worker finished the call in time"}
	}
	return &effect.Fault{Kind: string(provider.Unavailable), Message: err.Error()}
}
