package model

import (
	"context"
	"time"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/engine/effect"
)

// Observer hears of each attempt at a model call, for traces and metrics.
type Observer interface {
	// ModelCall returns the context for the attempt, and what to call when it has ended.
	ModelCall(context.Context, Attempt) (_ context.Context, end func(*effect.Reply, error))
	// Retrying says that an attempt has failed, and that there will be another.
	Retrying(kind effect.Kind, errorType string)
}

// Attempt is one at a model's turn.
type Attempt struct {
	attempt.Info
	Model   provider.Model
	Request provider.Request
	// QueuedSince is when it started to wait in the model's queue, if it had to.
	QueuedSince time.Time
}
