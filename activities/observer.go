package activities

import (
	"context"
	"time"

	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/engine/effect"
)

// Observer hears of each attempt at a call, for traces and metrics.
type Observer interface {
	// ModelCall and ToolCall return the context for the attempt, and what to call when it has ended.
	ModelCall(context.Context, ModelAttempt) (_ context.Context, end func(*effect.Reply, error))
	ToolCall(ctx context.Context, attempt Attempt, tool string) (_ context.Context, end func(error))
	// Retrying says that an attempt has failed, and that there will be another.
	Retrying(kind effect.Kind, errorType string)
}

// Attempt is one try at a step.
type Attempt struct {
	Run string
	// Step and Number count from 1.
	Step, Number int
	// Traceparent names the span that it lies in, and is empty if the run is not traced.
	Traceparent string
}

// ModelAttempt is an Attempt at a model's turn.
type ModelAttempt struct {
	Attempt
	Model   provider.Model
	Request provider.Request
	// InLineSince is when it started to wait for its turn, if it had to.
	InLineSince time.Time
}

// Unobserved is the Observer of a worker without telemetry.
type Unobserved struct{}

// ModelCall implements Observer.
func (Unobserved) ModelCall(ctx context.Context, _ ModelAttempt) (context.Context, func(*effect.Reply, error)) {
	return ctx, func(*effect.Reply, error) {}
}

// ToolCall implements Observer.
func (Unobserved) ToolCall(ctx context.Context, _ Attempt, _ string) (context.Context, func(error)) {
	return ctx, func(error) {}
}

// Retrying implements Observer.
func (Unobserved) Retrying(effect.Kind, string) {}
