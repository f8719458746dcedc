package servers

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"

	"github.com/durableclause/durableclause/activities/model/limits"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/sleep"
	"github.com/durableclause/durableclause/internal/stack"
)

const (
	lookForDeletionsEvery = 100 * time.Millisecond
	// A wipe rewrites the database, so it waits for a pause in the deletions: leastQuiet, and a second
	// for each bytesPerQuietSecond of the database. After longestDelay it waits no more.
	leastQuiet          = 300 * time.Millisecond
	bytesPerQuietSecond = 32 << 20
	longestDelay        = 10 * time.Minute
	// deletionTime is how long a wipe waits for Temporal to drop all of the histories.
	deletionTime = 15 * time.Second
	afterFailure = time.Minute
)

// noteDeletions lists each history that is deleted, by dcctl, a program, retention or the web UI.
func noteDeletions(folder stack.Folder, taskQueue string) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
		response, err := handle(ctx, request)
		deleting, ok := request.(*workflowservice.DeleteWorkflowExecutionRequest)
		if !ok || err != nil {
			return response, err
		}
		id := deleting.GetWorkflowExecution().GetWorkflowId()
		// Locks and gates are deleted in the course of work, and hold no text.
		if strings.HasPrefix(id, api.LockPrefix) || strings.HasPrefix(id, limits.Name(taskQueue, "")) {
			return response, nil
		}
		if err := folder.NoteDeletion(stack.Deletion{ID: id, History: deleting.GetWorkflowExecution().GetRunId(), Time: time.Now()}); err != nil {
			return nil, serviceerror.NewUnavailable("the deletion could not be noted: " + err.Error())
		}
		return response, nil
	}
}

// wiper removes what deleted runs leave in the files of SQLite and NATS, and gives their space back.
type wiper struct {
	folder stack.Folder
	events *eventServer
	log    *slog.Logger
	// working is held during a wipe.
	working sync.Mutex
}

// start wipes in the background until stop is called.
func (w *wiper) start() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for w.awaitQuiet(ctx) {
			if !w.wipeOrWarn(ctx) {
				sleep.For(ctx, afterFailure)
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// awaitQuiet returns false if ctx ends first.
func (w *wiper) awaitQuiet(ctx context.Context) bool {
	idleAt := time.Now()
	for ; ctx.Err() == nil; sleep.For(ctx, lookForDeletionsEvery) {
		last, pending := w.folder.LastDeletion()
		if !pending {
			idleAt = time.Now()
			continue
		}
		quiet := leastQuiet
		if database, err := os.Stat(w.folder.Database()); err == nil {
			quiet += time.Duration(database.Size()/bytesPerQuietSecond) * time.Second
		}
		if time.Since(last) > quiet || time.Since(idleAt) > longestDelay {
			return true
		}
	}
	return false
}

func (w *wiper) wipeOrWarn(ctx context.Context) bool {
	err := w.wipe(ctx)
	if err != nil && ctx.Err() == nil {
		w.log.Warn("cannot wipe deleted runs from the data folder; trying again later", "error", err)
	}
	return err == nil
}

func (w *wiper) wipe(ctx context.Context) error {
	w.working.Lock()
	defer w.working.Unlock()
	if _, pending := w.folder.LastDeletion(); !pending {
		return nil
	}
	database, err := openDatabase(w.folder.Database())
	if err != nil {
		return err
	}
	defer database.close()
	deletions, err := w.awaitDropped(ctx, database)
	if err != nil {
		return err
	}
	ids := make([]string, len(deletions))
	for i, deletion := range deletions {
		ids[i] = deletion.ID
	}
	// An id may be a new run's by now.
	ids, err = database.unusedIDs(ctx, slices.Compact(slices.Sorted(slices.Values(ids))))
	if err != nil {
		return err
	}
	err = errors.Join(w.events.wipe(ctx, ids), database.wipe(ctx, w.folder), w.folder.WipeTraces(deletions), w.folder.ForgetRuns(ctx, ids))
	if err != nil {
		return err
	}
	return w.folder.ForgetDeletions(deletions)
}

// awaitDropped returns the deletions that Temporal has carried out. That is all of them, unless it takes too long.
func (w *wiper) awaitDropped(ctx context.Context, database *database) ([]stack.Deletion, error) {
	for began := time.Now(); ctx.Err() == nil; sleep.For(ctx, lookForDeletionsEvery) {
		all, err := w.folder.Deletions()
		if err != nil {
			return nil, err
		}
		stored, err := database.histories(ctx)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(all, func(d stack.Deletion) bool { return stored.hasAnyOf(d.History) }) {
			return all, nil
		}
		if time.Since(began) < deletionTime {
			continue
		}
		// Events may stay for good, where a history that was reset shares them.
		dropped := slices.DeleteFunc(all, func(d stack.Deletion) bool { return stored.executions[d.History] })
		if len(dropped) == 0 {
			return nil, fmt.Errorf("after %s, Temporal still has the histories", deletionTime)
		}
		return dropped, nil
	}
	return nil, ctx.Err()
}
