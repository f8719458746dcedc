package tool

import (
	"time"
)

// Effect is what an error of a tool does to the skill that called it.
type Effect int

// The effects.
const (
	// Retries has the call tried again, and throws after the last attempt. It is the effect of any plain error.
	Retries Effect = iota
	// Fails makes the goal fail, so that the skill backtracks.
	Fails
	// Throws raises error(tool_error(Name, Message), _).
	Throws
)

// Error is an error that says whether to retry. It counts also when it is wrapped.
type Error struct {
	Err    error
	Effect Effect
	// Delay is the wait before a retry, or zero for that of the tool's RetryPolicy.
	Delay time.Duration
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Fail marks an error that is an ordinary no, such as a record that does not exist. The goal fails, and nothing is retried.
func Fail(err error) error { return mark(err, Fails, 0) }

// Throw marks an error that no retry can mend. It is thrown in the skill.
func Throw(err error) error { return mark(err, Throws, 0) }

// RetryAfter marks an error that may have passed after this long.
func RetryAfter(err error, delay time.Duration) error { return mark(err, Retries, delay) }

func mark(err error, effect Effect, delay time.Duration) error {
	if err == nil {
		return nil
	}
	return &Error{Err: err, Effect: effect, Delay: delay}
}
