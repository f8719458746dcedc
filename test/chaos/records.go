package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/converter"

	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/test/chaos/verdict"
)

// readRecords adds what the journal and the histories say of a run that has ended.
func (s *suite) readRecords(ctx context.Context, run *verdict.Run) (err error) {
	run.Journal = nil
	run.History = nil
	for entry, err := range s.client.Run(run.ID).Steps(ctx) {
		if err != nil {
			return err
		}
		result := entry.Result.Value
		if entry.Result.Reply != nil {
			result = []byte(entry.Result.Reply.Content)
		}
		if nonce := noncePattern.Find(result); nonce != nil {
			run.Journal = append(run.Journal, string(nonce))
		}
	}
	run.JournalEvents, err = s.client.Run(run.ID).Story(ctx, 0)
	if err != nil {
		return err
	}
	description, err := s.client.Temporal().DescribeWorkflowExecution(ctx, run.ID, "")
	for history := description.GetWorkflowExecutionInfo().GetFirstRunId(); err == nil && history != ""; {
		history, err = s.readHistory(ctx, run, history)
	}
	return err
}

// readHistory notes each result of an activity that has a nonce, and returns the id of the run's next history.
func (s *suite) readHistory(ctx context.Context, run *verdict.Run, history string) (next string, err error) {
	times := map[int64]time.Time{}
	for events := s.client.Temporal().GetWorkflowHistory(ctx, run.ID, history, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		e, err := events.Next()
		if err != nil {
			return "", err
		}
		times[e.GetEventId()] = e.GetEventTime().AsTime()
		next = e.GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId()
		completed := e.GetActivityTaskCompletedEventAttributes()
		nonce, err := s.nonceIn(ctx, completed)
		if err != nil {
			return "", fmt.Errorf("event %d of history %s: %w", e.GetEventId(), history, err)
		}
		if nonce != "" {
			run.History = append(run.History, verdict.Record{Nonce: nonce, Scheduled: times[completed.GetScheduledEventId()], Completed: times[e.GetEventId()]})
		}
	}
	return next, nil
}

func (s *suite) nonceIn(ctx context.Context, completed *historypb.ActivityTaskCompletedEventAttributes) (string, error) {
	payloads := completed.GetResult().GetPayloads()
	if len(payloads) == 0 {
		return "", nil
	}
	payload, err := blob.Resolve(ctx, s.largeResults, payloads[0])
	if err != nil {
		return "", err
	}
	var result json.RawMessage
	err = converter.GetDefaultDataConverter().FromPayload(payload, &result)
	return string(noncePattern.Find(result)), err
}
