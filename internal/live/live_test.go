package live

import (
	"context"
	"errors"
	"testing"

	natsserver "github.com/nats-io/nats-server/v2/server"
)

// A server that restarts answers none of the requests that it had.
func TestARequestThatIsNeverAnsweredEndsBeforeTheCallersDeadline(t *testing.T) {
	server, err := natsserver.NewServer(&natsserver.Options{Host: "127.0.0.1", Port: natsserver.RANDOM_PORT, NoSigs: true})
	if err != nil {
		t.Fatal(err)
	}
	server.Start()
	defer server.Shutdown()
	bus, err := Dial(Options{URL: server.ClientURL()})
	if err != nil {
		t.Fatal(err)
	}
	defer bus.Close()
	// Without a subscriber, the server would say at once that nobody responds.
	if _, err := bus.conn.SubscribeSync("$JS.API.>"); err != nil {
		t.Fatal(err)
	}

	for name, request := range map[string]func(context.Context) error{
		"Forget": func(ctx context.Context) error { return bus.Forget(ctx, "run") },
		"EnsureStream": func(ctx context.Context) error {
			_, err := bus.EnsureStream(ctx)
			return err
		},
		"Subscribe": func(ctx context.Context) error {
			_, err := bus.Subscribe(ctx, "run")
			return err
		},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*requestTimeout)
		if err := request(ctx); !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			t.Errorf("%s gave %v, and its caller's context has %v", name, err, ctx.Err())
		}
		cancel()
	}
}
