package execute

import (
	"cmp"
	"errors"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
)

// IsBlobOutage reports whether an activity's last attempt failed for the blob store. That is not the call's doing, so the run waits it out.
func IsBlobOutage(err error) bool {
	for ; err != nil; err = errors.Unwrap(err) {
		if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok && failure.Type() == api.BlobOutageType {
			return true
		}
	}
	return false
}

// NeverStarted reports whether no worker took an activity in time.
func NeverStarted(err error) bool {
	timeout, ok := errors.AsType[*temporal.TimeoutError](err)
	return ok && timeout.TimeoutType() == enums.TIMEOUT_TYPE_SCHEDULE_TO_START
}

// EndsTheRun reports whether an activity's error is none for the skill to catch.
func EndsTheRun(err error) bool {
	return temporal.IsCanceledError(err) || err != nil && FaultOf(err).Kind == api.LostType
}

// FaultOf describes an activity that failed for good, without Temporal's wrapping.
func FaultOf(err error) *effect.Fault {
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		fault := &effect.Fault{Kind: cmp.Or(failure.Type(), api.UnavailableType), Message: failure.Message()}
		if fault.Kind == effect.ContextTooLong {
			_ = failure.Details(&fault.Window) // Without one, the engine finds the window by trying.
		}
		return fault
	}
	if cause, ok := errors.AsType[*temporal.PanicError](err); ok {
		return &effect.Fault{Kind: api.PanicType, Message: api.PanicMessage(cause.Error())}
	}
	if err == nil || temporal.IsTimeoutError(err) {
		return &effect.Fault{Kind: api.UnavailableType, Message: "no worker finished the call in time"}
	}
	return &effect.Fault{Kind: api.UnavailableType, Message: err.Error()}
}

// PlainError removes Temporal's wrapping from an activity's failure.
func PlainError(err error) error {
	if err == nil || temporal.IsCanceledError(err) {
		return err
	}
	return errors.New(FaultOf(err).Message)
}
