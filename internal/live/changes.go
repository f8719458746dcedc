package live

import (
	"context"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/durableclause/durableclause/event"
)

// Interest is in one run, in the rows of one batch, or if it has neither in all runs.
type Interest struct{ Run, Batch string }

// Changes signals when there is a new event, until ctx ends. It reads only subjects, and needs no consumer.
func (b *Bus) Changes(ctx context.Context, interest Interest) <-chan struct{} {
	var subjects []string
	for _, kind := range []event.Type{event.ApprovalRequired, event.InputRequired, event.RequestSettled, event.Finished} {
		subjects = append(subjects, "dml.*."+string(kind))
	}
	if interest.Run != "" {
		subjects = []string{Subject(interest.Run, "*")}
	}
	prefix := ""
	if interest.Batch != "" {
		prefix = strings.TrimSuffix(Subject(interest.Batch+"@", ""), ".")
	}
	changes := make(chan struct{}, 1)
	signal := func(message *nats.Msg) {
		if !strings.HasPrefix(message.Subject, prefix) || strings.HasSuffix(message.Subject, "."+string(event.Stream)) {
			return
		}
		select {
		case changes <- struct{}{}:
		default:
		}
	}
	for _, subject := range subjects {
		// This fails only once the connection is closed.
		if subscription, err := b.conn.Subscribe(subject, signal); err == nil {
			context.AfterFunc(ctx, func() { _ = subscription.Unsubscribe() })
		}
	}
	return changes
}
