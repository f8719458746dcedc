package mcp

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// cancellationWait bounds the wait for a cancellation that never leaves, as on a broken connection.
const cancellationWait = 5 * time.Second

// pendingRequests keeps an HTTP session open until its requests are answered or their cancellations are on the way.
// The SDK sends a cancellation in the background and drops it if the session closes first,
// which would leave the tool running on the server.
type pendingRequests struct {
	mu       sync.Mutex
	draining bool
	requests sync.WaitGroup
}

// trackedRequest travels in a request's context, whose values the SDK passes on to the cancellation.
type trackedRequest struct {
	ctx     context.Context
	release func()
}

type trackedRequestKey struct{}

// track is sending middleware for the SDK's client.
func (p *pendingRequests) track(send sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		release, err := p.add()
		if err != nil {
			return nil, err
		}
		tracked := trackedRequest{ctx: ctx, release: release}
		result, err := send(context.WithValue(ctx, trackedRequestKey{}, tracked), method, request)
		if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			// noteCancellation normally releases the request long before this.
			time.AfterFunc(cancellationWait, release)
		} else {
			release()
		}
		return result, err
	}
}

func (p *pendingRequests) add() (release func(), err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.draining {
		return nil, sdk.ErrConnectionClosed
	}
	p.requests.Add(1)
	return sync.OnceFunc(p.requests.Done), nil
}

// drain refuses new requests and waits for the pending ones.
func (p *pendingRequests) drain() {
	p.mu.Lock()
	p.draining = true
	p.mu.Unlock()
	p.requests.Wait()
}

// noteCancellation releases the request that outgoing cancels, if any.
// Closing a session waits for a message that has got this far.
func noteCancellation(outgoing *http.Request) {
	tracked, ok := outgoing.Context().Value(trackedRequestKey{}).(trackedRequest)
	// Only the cancellation outlives the context of its request.
	if ok && tracked.ctx.Err() != nil && outgoing.Context().Err() == nil {
		tracked.release()
	}
}
