package limits

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"go.temporal.io/sdk/client"
)

const (
	// A worker looks at a model's gate every lookEvery, until forgetAfter has passed since its last call.
	lookEvery   = 500 * time.Millisecond
	forgetAfter = 5 * time.Minute
)

// Options are what a worker's Lines need.
type Options struct {
	Client               client.Client
	Namespace, TaskQueue string
	Limits               ByModel
	Log                  *slog.Logger
}

// Lines is one worker's part in keeping the limits.
type Lines struct {
	options Options
	life    context.Context
	end     context.CancelFunc
	// serving counts the lines that it has given up, and whose calls go on.
	serving sync.WaitGroup

	mutex sync.Mutex
	known map[string]*usedLine
}

type usedLine struct {
	*line
	lastUse time.Time
}

// New returns a worker's Lines. Close them once the worker has stopped.
func New(options Options) *Lines {
	life, end := context.WithCancel(context.Background())
	return &Lines{options: options, life: life, end: end, known: map[string]*usedLine{}}
}

// Close waits for the calls in flight, and ends all looking.
func (ls *Lines) Close() {
	ls.serving.Wait()
	ls.end()
}

// Limited returns, in order, the names of the models that have a limit.
func (ls *Lines) Limited() []string { return slices.Sorted(maps.Keys(ls.options.Limits)) }

// Turn is leave to call a model once. End it when the call is over.
type Turn struct {
	lines *Lines
	model string
	// desk is nil for a call that went around the line.
	desk *desk
}

// Enter gives an activity either its turn to call a model, or a detour. It asks Temporal nothing for a model in use.
func (ls *Lines) Enter(ctx context.Context, model string) (turn Turn, detour *Detour, err error) {
	turn = Turn{lines: ls, model: model}
	turn.desk, _ = ctx.Value(deskKey{}).(*desk)
	if turn.desk != nil {
		detour, err = turn.desk.admit(ctx)
	} else {
		detour, err = ls.use(model).route(ctx)
	}
	return turn, detour, err
}

// Waited reports whether the call came through the line.
func (t Turn) Waited() bool { return t.desk != nil }

// Refused slows all workers' calls to the model, which has answered 429.
func (t Turn) Refused(retryAfter time.Duration) { t.lines.use(t.model).refuse(retryAfter, t.Waited()) }

// ComesBack keeps the line served for a call that will be retried in it.
func (t Turn) ComesBack(after time.Duration) {
	if t.Waited() {
		t.desk.expect(after)
	}
}

// End says that the call is over.
func (t Turn) End() {
	if t.Waited() {
		t.desk.leave()
	}
}

// use returns a model's line, and keeps it up to date for a while.
func (ls *Lines) use(model string) *line {
	ls.mutex.Lock()
	defer ls.mutex.Unlock()
	used := ls.known[model]
	if used == nil {
		used = &usedLine{line: newLine(model, Name(ls.options.TaskQueue, model), ls.options.Limits[model])}
		ls.known[model] = used
		go ls.follow(used)
	}
	used.lastUse = time.Now()
	return used.line
}

func (ls *Lines) follow(used *usedLine) {
	for failing := false; !ls.forget(used); {
		err := ls.tend(used.line)
		if err != nil && !failing && ls.life.Err() == nil {
			ls.options.Log.Warn("cannot reach the gate that keeps a model's limits; trying again", "gate", used.name, "error", err)
		}
		failing = err != nil
		select {
		case <-used.poke:
		case <-time.After(lookEvery):
		case <-ls.life.Done():
			return
		}
	}
}

func (ls *Lines) forget(used *usedLine) bool {
	ls.mutex.Lock()
	defer ls.mutex.Unlock()
	used.mutex.Lock()
	defer used.mutex.Unlock()
	unused := time.Since(latest(used.lastUse, used.neededUntil)) > forgetAfter
	if unused {
		delete(ls.known, used.model)
	}
	return unused
}

// Name returns the task queue of a model's line, which is also the id of its gate.
func Name(taskQueue, model string) string {
	// An id travels in a header, which takes only ASCII, and may have 1,000 bytes.
	const longest = 200
	name := url.PathEscape(taskQueue) + "/limits/" + url.PathEscape(model)
	if len(name) > longest {
		return fmt.Sprintf("%.*s-%x", longest, name, sha256.Sum256([]byte(name)))
	}
	return name
}
