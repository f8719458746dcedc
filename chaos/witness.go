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

	"github.com/durableclause/durableclause/chaos/cluster"
	"github.com/durableclause/durableclause/chaos/verdict"
	"github.com/durableclause/durableclause/internal/modeltest"
)

// witness is the world outside the product: the model, and a server that every command calls first.
// It logs each call, and gives it a nonce to carry back in its result.
type witness struct {
	model    *modeltest.Server
	commands *httptest.Server
	// faultsOver is closed after the last fault. From then on, a call that is held shows nothing.
	faultsOver chan struct{}

	mutex sync.Mutex
	calls []verdict.Call
	// failure is the model's response during a fault.
	failure http.HandlerFunc
	// faultFrom and faultTo are about when the latest fault begins and ends.
	faultFrom, faultTo time.Time
}

const (
	// callTime is how long most calls take.
	callTime = 100 * time.Millisecond
	// gathering is how long calls are held before a fault.
	gathering = time.Second

	// One in longCallEvery calls lasts long enough to send heartbeats, so that the faults meet those too.
	longCallEvery = 25
	longModelCall = 35 * time.Second
	// longCommand keeps a command within its timeout of 60 s, also if its worker is then out of reach.
	longCommand = 15 * time.Second
)

var noncePattern = regexp.MustCompile(`nonce-\d+`)

func startWitness() *witness {
	w := &witness{faultsOver: make(chan struct{})}
	routes := http.NewServeMux()
	routes.HandleFunc("/command/{kind}/{step...}", func(out http.ResponseWriter, r *http.Request) {
		fmt.Fprint(out, w.attend(r, verdict.Call{Kind: verdict.CallKind(r.PathValue("kind")), Step: r.PathValue("step")}))
	})
	w.model = modeltest.Start(w.script)
	w.commands = httptest.NewServer(routes)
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
	nonce := w.attend(request.Request, verdict.Call{Kind: verdict.Model, Step: step, Failed: failure != nil})
	if failure != nil {
		return failure
	}
	return modeltest.Say(nonce, reply.name, reply.arguments)
}

// attend logs a call, and returns once its answer is due or its caller has gone.
func (w *witness) attend(request *http.Request, call verdict.Call) (nonce string) {
	w.mutex.Lock()
	index := len(w.calls)
	call.Nonce = fmt.Sprint("nonce-", index+1)
	call.Worker = cluster.CallerOf(request)
	call.At = time.Now()
	w.calls = append(w.calls, call)
	held := w.holdTime(index, call.Kind)
	w.mutex.Unlock()

	if !call.Failed {
		select {
		case <-time.After(held):
		case <-w.faultsOver:
		case <-request.Context().Done():
		}
		pause(request.Context(), callTime)
	}

	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.calls[index].Ended = time.Now()
	return call.Nonce
}

// holdTime is what a call takes beyond callTime. Of those gathered for a fault, two in three end as it begins, and the third outlasts it.
func (w *witness) holdTime(index int, kind verdict.CallKind) time.Duration {
	longest := longCommand
	if kind == verdict.Model {
		longest = longModelCall
	}
	switch {
	case (index+1)%longCallEvery == 0:
		return longest
	case time.Now().After(w.faultFrom):
		return 0
	case index%3 == 0:
		return min(time.Until(w.faultTo), longest)
	default:
		return time.Until(w.faultFrom)
	}
}

// gather holds the calls that come for a while, so that a fault of this length, begun when it returns, meets many.
func (w *witness) gather(ctx context.Context, length time.Duration) {
	w.mutex.Lock()
	isGathering := time.Now().Before(w.faultFrom)
	w.faultFrom = time.Now().Add(gathering)
	// Of two faults that gather at once, the longer counts.
	end := w.faultFrom.Add(max(length, cluster.Drain) + time.Second)
	if !isGathering || end.After(w.faultTo) {
		w.faultTo = end
	}
	w.mutex.Unlock()
	pause(ctx, gathering)
}

// awaitCall gathers a few more times if the worker has no call in flight.
func (w *witness) awaitCall(ctx context.Context, length time.Duration, worker string) {
	const mostTimes = 5
	for range mostTimes {
		if w.inFlight(worker) > 0 {
			return
		}
		w.gather(ctx, length)
	}
}

// inFlight counts the calls of a worker, or with "" those of all.
func (w *witness) inFlight(worker string) (count int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, call := range w.calls {
		if call.Ended.IsZero() && (worker == "" || call.Worker == worker) {
			count++
		}
	}
	return count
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
