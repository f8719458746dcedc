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

	"github.com/durableclause/durableclause/internal/sleep"
	"github.com/durableclause/durableclause/internal/testkit/modeltest"
	"github.com/durableclause/durableclause/test/chaos/cluster"
	"github.com/durableclause/durableclause/test/chaos/verdict"
)

// recorder is the world outside the product: the model, and a server that every command calls first.
// It logs each call, and gives it a nonce to carry back in its result.
type recorder struct {
	model    *modeltest.Server
	commands *httptest.Server
	// faultsOver is closed after the last fault. From then on, a call that is held shows nothing.
	faultsOver chan struct{}

	mutex sync.Mutex
	calls []verdict.Call
	// failure is the model's response during a fault.
	failure http.HandlerFunc
	holds   []*callHold
}

// callHold holds calls for a fault that is about to begin.
type callHold struct {
	// worker is empty for the calls of all.
	worker             string
	faultFrom, faultTo time.Time
	held               int
}

// hold lets every third call outlast the fault, and the others end as it begins.
func (g *callHold) hold(call verdict.Call) time.Duration {
	if call.At.After(g.faultFrom) || g.worker != "" && g.worker != call.Worker {
		return 0
	}
	g.held++
	if g.held%3 == 1 {
		return g.faultTo.Sub(call.At) + time.Second
	}
	return g.faultFrom.Sub(call.At)
}

const (
	// callTime is how long most calls take.
	callTime = 100 * time.Millisecond
	// holdBeforeFault is how long calls are held before a fault.
	holdBeforeFault = time.Second

	// One in longCallEvery calls lasts long enough to send heartbeats, so that the faults meet those too.
	longCallEvery = 25
	longModelCall = 35 * time.Second
	// longCommand keeps a command within its timeout of 60 s, also if its worker is then out of reach.
	longCommand = 13 * time.Second
)

var noncePattern = regexp.MustCompile(`nonce-\d+`)

func startRecorder() *recorder {
	w := &recorder{faultsOver: make(chan struct{})}
	routes := http.NewServeMux()
	routes.HandleFunc("/command/{kind}/{step...}", func(out http.ResponseWriter, r *http.Request) {
		fmt.Fprint(out, w.serveCall(r, verdict.Call{Kind: verdict.CallKind(r.PathValue("kind")), Step: r.PathValue("step")}))
	})
	w.model = modeltest.Start(w.script)
	w.commands = httptest.NewServer(routes)
	return w
}

func (w *recorder) close() {
	w.model.Close()
	w.commands.CloseClientConnections()
	w.commands.Close()
}

func (w *recorder) script(request modeltest.Request) http.HandlerFunc {
	step, reply := replyTo(request)
	w.mutex.Lock()
	failure := w.failure
	w.mutex.Unlock()
	nonce := w.serveCall(request.Request, verdict.Call{Kind: verdict.Model, Step: step, Failed: failure != nil})
	if failure != nil {
		return failure
	}
	return modeltest.Say(nonce, reply.name, reply.arguments)
}

// serveCall logs a call, and returns once its answer is due or its caller has gone.
func (w *recorder) serveCall(request *http.Request, call verdict.Call) (nonce string) {
	w.mutex.Lock()
	index := len(w.calls)
	call.Nonce = fmt.Sprint("nonce-", index+1)
	call.Worker = cluster.CallerOf(request)
	call.At = time.Now()
	w.calls = append(w.calls, call)
	held := w.holdTime(index, call)
	w.mutex.Unlock()

	if !call.Failed {
		select {
		case <-time.After(held):
		case <-w.faultsOver:
		case <-request.Context().Done():
		}
		sleep.For(request.Context(), callTime)
	}

	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.calls[index].Ended = time.Now()
	return call.Nonce
}

// holdTime is what a call takes beyond callTime.
func (w *recorder) holdTime(index int, call verdict.Call) (held time.Duration) {
	if (index+1)%longCallEvery == 0 {
		held = longCommand
		if call.Kind == verdict.Model {
			held = longModelCall
		}
	}
	for _, g := range w.holds {
		held = max(held, g.hold(call))
	}
	return held
}

// holdCalls holds the calls that come for a while, so that a fault of this length, begun when it returns, meets many.
// With a worker, it holds only those of that worker.
func (w *recorder) holdCalls(ctx context.Context, length time.Duration, worker string) {
	faultFrom := time.Now().Add(holdBeforeFault)
	// A call that outlasts the drain is handed back.
	faultTo := faultFrom.Add(max(length, cluster.Drain))
	w.mutex.Lock()
	w.holds = append(w.holds, &callHold{worker: worker, faultFrom: faultFrom, faultTo: faultTo})
	w.mutex.Unlock()
	sleep.For(ctx, holdBeforeFault)
}

// holdCallsOfWorker goes on a few times if the worker gets no call, as when another fault has stalled every run.
func (w *recorder) holdCallsOfWorker(ctx context.Context, length time.Duration, worker string) {
	const mostTimes = 6
	for range mostTimes {
		w.holdCalls(ctx, length, worker)
		if w.inFlight(worker) > 0 {
			return
		}
	}
}

// inFlight counts the calls of a worker, or with "" those of all.
func (w *recorder) inFlight(worker string) (count int) {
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
func (w *recorder) failWith(failure http.HandlerFunc) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.failure = failure
}

func (w *recorder) failed() int {
	return len(slices.DeleteFunc(w.recordedCalls(), func(call verdict.Call) bool { return !call.Failed }))
}

func (w *recorder) recordedCalls() []verdict.Call {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.Clone(w.calls)
}
