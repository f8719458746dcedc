package mcp

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestAnAbandonedCallStopsOnTheServer(t *testing.T) {
	endings := map[string]func(pool *Pool, cancel context.CancelFunc, returned <-chan struct{}){
		"the caller cancels": func(_ *Pool, cancel context.CancelFunc, _ <-chan struct{}) {
			cancel()
		},
		"the pool closes": func(pool *Pool, _ context.CancelFunc, _ <-chan struct{}) {
			pool.Close()
		},
		"the pool closes just after the caller cancels": func(pool *Pool, cancel context.CancelFunc, returned <-chan struct{}) {
			cancel()
			<-returned
			pool.Close()
		},
	}
	for transport, stateless := range map[string]bool{"http": false, "stateless http": true} {
		for name, end := range endings {
			t.Run(transport+"/"+name, func(t *testing.T) {
				started := make(chan struct{})
				stopped := make(chan struct{})
				server := httpServerWith(t, stateless, func(ctx context.Context) {
					close(started)
					<-ctx.Done()
					close(stopped)
				})
				pool := poolOf(t, server)
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				returned := make(chan struct{})
				var err error
				go func() {
					defer close(returned)
					_, err = pool.Call(ctx, Tool{Name: "my_kit_hang", Server: "my-kit"}, nil)
				}()

				await(t, started, "the tool to start")
				end(pool, cancel, returned)
				await(t, returned, "the call to return")
				if !errors.Is(err, context.Canceled) {
					t.Errorf("got %v, want a cancelled call", err)
				}
				await(t, stopped, "the tool to stop")
			})
		}
	}
}

func await(t *testing.T, done <-chan struct{}, what string) {
	t.Helper()
	select {
	case <-done:
	case <-time.After(10 * time.Second):
		t.Fatalf("gave up waiting for %s", what)
	}
}
