package servers

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"

	"github.com/durableclause/durableclause/api"
)

// syncEvery bounds the age of what a power loss can take.
const syncEvery = time.Second

// commitLog is the path of SQLite's write-ahead log. SQLite writes each commit there, and syncs only at a
// checkpoint. A sync for every commit would slow every step, so we sync when someone is about to rely on one.
type commitLog string

func commitLogOf(database string) commitLog { return commitLog(database + "-wal") }

// sync puts every commit so far on disk. SQLite keeps no lock on this file, so closing it drops none.
func (l commitLog) sync() error {
	err := syncPath(string(l))
	// SQLite removes the log only after a checkpoint.
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// keepSynced syncs the log while it changes, until stop is called.
func (l commitLog) keepSynced() (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		var synced time.Time
		for ticks := time.Tick(syncEvery); ctx.Err() == nil; <-ticks {
			// File times are coarse, so one from just before a sync may be that of a write after it.
			now := time.Now()
			if log, err := os.Stat(string(l)); err == nil && log.ModTime().After(synced.Add(-syncEvery)) && l.sync() == nil {
				synced = now
			}
		}
	}()
	return stop
}

// syncNames puts on disk the names in a folder, and the way to it, any part of which may be new.
func syncNames(folder string) {
	_ = syncPath(folder) // One that cannot be read or synced is not one that dcctl made.
	if parent := filepath.Dir(folder); parent != folder {
		syncNames(parent)
	}
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// syncBeforeReplying is an interceptor of Temporal's frontend.
func (l commitLog) syncBeforeReplying(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	response, err := handle(ctx, request)
	// An error can be an acknowledgement too: that the run has already started.
	if isAcknowledgement(request) || err == nil && isActedOn(response) {
		if err := l.sync(); err != nil {
			return nil, serviceerror.NewUnavailable("the database could not be written to disk: " + err.Error())
		}
	}
	return response, err
}

// isAcknowledgement reports whether the reply to a request tells a person that it will be carried out.
func isAcknowledgement(request any) bool {
	switch request.(type) {
	case *workflowservice.StartWorkflowExecutionRequest, *workflowservice.SignalWithStartWorkflowExecutionRequest,
		*workflowservice.SignalWorkflowExecutionRequest, *workflowservice.RequestCancelWorkflowExecutionRequest,
		*workflowservice.TerminateWorkflowExecutionRequest, *workflowservice.DeleteWorkflowExecutionRequest,
		*workflowservice.CreateScheduleRequest, *workflowservice.UpdateScheduleRequest,
		*workflowservice.PatchScheduleRequest, *workflowservice.DeleteScheduleRequest:
		return true
	}
	return false
}

// isActedOn reports whether a response gives a run's outcome, or starts what may change the world.
// If the start of an approved command were lost, the command would run twice on one approval.
func isActedOn(response any) bool {
	switch response := response.(type) {
	case *workflowservice.PollActivityTaskQueueResponse:
		return mayChangeTheWorld(response)
	case *workflowservice.RespondWorkflowTaskCompletedResponse:
		return slices.ContainsFunc(response.GetActivityTasks(), mayChangeTheWorld)
	case *workflowservice.GetWorkflowExecutionHistoryResponse:
		events := response.GetHistory().GetEvents()
		return len(events) > 0 && slices.Contains(endings, events[len(events)-1].GetEventType())
	}
	return false
}

var endings = []enums.EventType{
	enums.EVENT_TYPE_WORKFLOW_EXECUTION_COMPLETED, enums.EVENT_TYPE_WORKFLOW_EXECUTION_FAILED, enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCELED,
	enums.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED, enums.EVENT_TYPE_WORKFLOW_EXECUTION_TIMED_OUT,
}

func mayChangeTheWorld(task *workflowservice.PollActivityTaskQueueResponse) bool {
	return !slices.Contains([]string{"", api.ModelTurnName, api.PublishName}, task.GetActivityType().GetName())
}
