package server

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/internal/live"
	"github.com/durableclause/durableclause/internal/sleep"
	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/settings"
)

// checkNATS allows for the local stack's wipe after a deletion, which stops its NATS for a moment.
// The doctor's own trial run is such a deletion.
func checkNATS(ctx context.Context, s settings.Settings, options durableclause.Options) (string, error) {
	isWipeDue := func() bool {
		_, isDue := stack.FolderIn(s.Home).LastDeletion()
		return isDue && s.UsesLocalStack()
	}
	return retryDuring(ctx, isWipeDue, func() (string, error) { return tryNATS(ctx, options) })
}

// retryDuring returns the first success, or the first failure that the outage does not explain.
func retryDuring(ctx context.Context, isOutage func() bool, try func() (string, error)) (string, error) {
	const interval = 100 * time.Millisecond
	for {
		wasOutage := isOutage()
		detail, err := try()
		if err == nil || !wasOutage && !isOutage() {
			return detail, err
		}
		sleep.For(ctx, interval)
		if ctx.Err() != nil {
			return detail, err
		}
	}
}

// tryNATS never repeats the whole address, which may hold a token.
func tryNATS(ctx context.Context, options durableclause.Options) (where string, err error) {
	where = "NATS_URL"
	first, _, _ := strings.Cut(options.NATSURL, ",")
	if parsed, err := url.Parse(first); err == nil && parsed.Host != "" {
		where = parsed.Host
	}
	failures := make(chan error, 1)
	bus, err := live.Dial(live.Options{URL: options.NATSURL, Access: options.NATS, OnError: func(err error) {
		select {
		case failures <- err:
		default:
		}
	}})
	if err != nil {
		return where, err
	}
	defer bus.Close()
	if !bus.Connected() {
		select {
		case err = <-failures:
		case <-ctx.Done():
			err = ctx.Err()
		}
		return where, fmt.Errorf("nothing at %s lets dcctl in: %w", where, err)
	}
	_, err = bus.EnsureStream(ctx)
	if err != nil {
		// A lack of permission shows only as a request that is never answered.
		err = cmp.Or(bus.LastError(), err)
	}
	return where + ", with the stream " + live.StreamName, err
}
