// Package live carries events over NATS JetStream. It is only a view: the
// journal holds the truth, and nothing here can fail or hold up a run.
package live

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/durableclause/durableclause/event"
)

const (
	// StreamName is the JetStream stream that holds all runs' events.
	StreamName = "DML"

	requestTimeout = 2 * time.Second
)

var streamConfig = jetstream.StreamConfig{
	Name:        StreamName,
	Description: "Events of DML runs",
	Subjects:    []string{"dml.>"},
	MaxAge:      7 * 24 * time.Hour,
	MaxBytes:    1 << 30,
	Duplicates:  10 * time.Minute,
}

// Subject returns dml.<run>.<kind>. Each byte of the id other than a letter, a digit, - or _ is written %XX.
func Subject(run string, kind event.Type) string {
	var token strings.Builder
	for _, c := range []byte(run) {
		if c == '-' || c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' {
			token.WriteByte(c)
		} else {
			fmt.Fprintf(&token, "%%%02X", c)
		}
	}
	return "dml." + token.String() + "." + string(kind)
}

// Subscribe sends a run's events, from the first that the stream still has, until ctx ends.
func (b *Bus) Subscribe(ctx context.Context, run string) (<-chan event.Event, error) {
	if !b.conn.IsConnected() {
		return nil, nats.ErrDisconnected
	}
	setUp, cancel := limitRequest(ctx)
	defer cancel()
	consumer, err := b.js.OrderedConsumer(setUp, StreamName, jetstream.OrderedConsumerConfig{
		FilterSubjects: []string{Subject(run, "*")}, InactiveThreshold: 30 * time.Second,
	})
	if err != nil {
		return nil, err
	}
	events := make(chan event.Event)
	consuming, err := consumer.Consume(func(message jetstream.Msg) {
		if e, err := b.decode(message.Data()); err == nil && message.Headers().Get(formatHeader) == event.Format {
			select {
			case events <- e:
			case <-ctx.Done():
			}
		}
	})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, consuming.Stop)
	return events, nil
}

// EnsureStream makes the stream unless it exists. An operator's own settings for it are left alone.
func (b *Bus) EnsureStream(ctx context.Context) (jetstream.Stream, error) {
	if !b.conn.IsConnected() {
		return nil, nats.ErrDisconnected
	}
	ctx, cancel := limitRequest(ctx)
	defer cancel()
	stream, err := b.js.Stream(ctx, StreamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return b.js.CreateStream(ctx, streamConfig)
	}
	return stream, err
}

// Forget removes a run's events from the stream.
func (b *Bus) Forget(ctx context.Context, run string) error {
	stream, err := b.EnsureStream(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := limitRequest(ctx)
	defer cancel()
	return stream.Purge(ctx, jetstream.WithPurgeSubject(Subject(run, "*")))
}

// limitRequest is for a caller's context. The library's own timeout holds only for one without a
// deadline, so a request that a restart of NATS has dropped would otherwise take all the caller's time.
func limitRequest(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, requestTimeout)
}
