package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/durableclause/durableclause/chaos/verdict"
	"github.com/durableclause/durableclause/internal/modeltest"
)

// witness is the world outside the product: the model, and a server that every command calls first.
// It logs each call, and gives it a nonce to carry back in its result.
type witness struct {
	model    *modeltest.Server
	commands *httptest.Server

	mutex sync.Mutex
	calls []verdict.Call
	// failure is the model's response during a fault.
	failure http.HandlerFunc
	// heldUntil is the time before which no call is answered.
	heldUntil time.Time
}

// callTime is how long a call takes.
const callTime = 100 * time.Millisecond

var noncePattern = regexp.MustCompile(`nonce-\d+`)

func startWitness() *witness {
	w := &witness{}
	routes := http.NewServeMux()
	routes.HandleFunc("/command/{kind}/{step...}", func(out http.ResponseWriter, r *http.Request) {
		nonce := w.log(verdict.Call{Kind: verdict.CallKind(r.PathValue("kind")), Step: r.PathValue("step")})
		w.takeTime(r.Context())
		fmt.Fprint(out, nonce)
	})
	w.model, w.commands = modeltest.Start(w.script), httptest.NewServer(routes)
	return w
}

func (w *witness) close() {
	w.model.Close()
	w.commands.CloseClientConnections()
	w.commands.Close()
}

func (w *witness) script(request modeltest.Request) http.HandlerFunc {
	step, reply := obey(request)
	w.mutex.Lock()
	failure := w.failure
	w.mutex.Unlock()
	nonce := w.log(verdict.Call{Kind: verdict.Model, Step: step, Failed: failure != nil})
	if failure != nil {
		return failure
	}
	w.takeTime(request.Context())
	return modeltest.Say(nonce, reply.name, reply.arguments)
}

func (w *witness) log(call verdict.Call) (nonce string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	call.At, call.Nonce = time.Now(), fmt.Sprint("nonce-", len(w.calls)+1)
	w.calls = append(w.calls, call)
	return call.Nonce
}

func (w *witness) takeTime(ctx context.Context) {
	w.mutex.Lock()
	held := time.Until(w.heldUntil)
	w.mutex.Unlock()
	pause(ctx, max(held, callTime))
}

// hold keeps calls in flight for a while, so that a fault meets many.
func (w *witness) hold(length time.Duration) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.heldUntil = time.Now().Add(length)
}

// failWith makes the model give this response, or with nil its usual ones.
func (w *witness) failWith(failure http.HandlerFunc) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.failure = failure
}

func (w *witness) failed() int {
	return len(slices.DeleteFunc(w.testimony(), func(call verdict.Call) bool { return !call.Failed }))
}

func (w *witness) testimony() []verdict.Call {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.Clone(w.calls)
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
