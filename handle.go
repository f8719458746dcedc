package durableclause

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// OutageTolerance is how long Wait and Events go on trying while Temporal or the blob store does not answer.
const OutageTolerance = time.Minute

// ErrIsBatch is an ErrNotFound for the id of a batch, where that of a run was wanted.
var ErrIsBatch error = isBatchError{}

type isBatchError struct{}

func (isBatchError) Error() string { return "a batch, not a run" }
func (isBatchError) Unwrap() error { return ErrNotFound }

// handle is what runs and batches have in common.
type handle struct {
	ID       string
	client   *Client
	workflow string
}

func (h handle) blobs() blob.Store { return h.client.vault.For(h.ID) }

func (h handle) String() string { return strings.ToLower(h.workflow) + " " + h.ID }

// IsOpen reports whether it has yet to end. That needs no worker.
func (h handle) IsOpen(ctx context.Context) (bool, error) {
	if h.ID == "" || checkID(h.ID, longestDerivedID) != nil {
		return false, fmt.Errorf("%w: %s", ErrNotFound, h.ID)
	}
	description, err := h.client.temporal.DescribeWorkflowExecution(ctx, h.ID, "")
	if err != nil {
		return false, explain(h.ID, err)
	}
	switch info := description.GetWorkflowExecutionInfo(); info.GetType().GetName() {
	case h.workflow:
		return !statusOf(info.GetStatus()).Final(), nil
	case api.BatchName:
		return false, fmt.Errorf("%s is %w; see 'dcctl batch --help'", h.ID, ErrIsBatch)
	}
	return false, fmt.Errorf("%w: %s is not a %s", ErrNotFound, h.ID, strings.ToLower(h.workflow))
}

func (h handle) requireOpen(ctx context.Context) error {
	open, err := h.IsOpen(ctx)
	if err == nil && !open {
		return refusal{fmt.Errorf("%s has already ended", h)}
	}
	return err
}

// Cancel asks for a stop. Wait tells when it has come.
func (h handle) Cancel(ctx context.Context) error {
	if err := h.requireOpen(ctx); err != nil {
		return err
	}
	return explain(h.ID, h.client.temporal.CancelWorkflow(ctx, h.ID, ""))
}

func query[T State | BatchState | api.BatchInput](ctx context.Context, h handle, name string, into *T) error {
	answer, err := h.query(ctx, name)
	if err == nil {
		err = answer.Get(into)
	}
	return explain(h.ID, err)
}

// awaitEnd returns the workflow's result, or the failure that it ended with, or the error that kept it from finding out.
func awaitEnd[T State | BatchState](ctx context.Context, h handle) (result T, failure, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	silence := h.listenForSilence(ctx)
	for blobsFailSince := (time.Time{}); ; {
		err := h.client.temporal.GetWorkflow(ctx, h.ID, "").Get(ctx, &result)
		if _, ended := errors.AsType[*temporal.WorkflowExecutionError](err); ended {
			return result, err, nil
		}
		if err == nil || ctx.Err() != nil || !isOutage(err) {
			return result, nil, explain(h.ID, errors.Join(err, ctx.Err()))
		}
		if isBlobOutage(err) && blobsFailSince.IsZero() {
			blobsFailSince = time.Now()
		}
		if silence() > OutageTolerance || isBlobOutage(err) && time.Since(blobsFailSince) > OutageTolerance {
			return result, nil, explain(h.ID, err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

// listenForSilence returns what tells how long Temporal has not answered. A long wait cannot: it looks the same either way.
func (h handle) listenForSilence(ctx context.Context) func() time.Duration {
	const askEvery = 5 * time.Second
	var lastAnswer atomic.Pointer[time.Time]
	lastAnswer.Store(new(time.Now()))
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(askEvery):
			}
			if _, err := h.IsOpen(ctx); err == nil {
				lastAnswer.Store(new(time.Now()))
			}
		}
	}()
	return func() time.Duration { return time.Since(*lastAnswer.Load()) }
}

func messageOf(failure error) string {
	if own, ok := errors.AsType[*temporal.ApplicationError](failure); ok {
		return own.Message()
	}
	return errors.Unwrap(failure).Error()
}

// readDetails reports whether a workflow left its final state in its failure, as it does unless Temporal ended it from outside.
func readDetails[T State | BatchState](failure error, failureType string, into *T) bool {
	if own, ok := errors.AsType[*temporal.ApplicationError](failure); ok && own.Type() == failureType {
		return own.Details(into) == nil
	}
	cancellation, ok := errors.AsType[*temporal.CanceledError](failure)
	return ok && cancellation.Details(into) == nil
}

func statusOf(status enums.WorkflowExecutionStatus) event.Status {
	switch status {
	case enums.WORKFLOW_EXECUTION_STATUS_COMPLETED:
		return event.Completed
	case enums.WORKFLOW_EXECUTION_STATUS_CANCELED, enums.WORKFLOW_EXECUTION_STATUS_TERMINATED:
		return event.Cancelled
	case enums.WORKFLOW_EXECUTION_STATUS_FAILED, enums.WORKFLOW_EXECUTION_STATUS_TIMED_OUT:
		return event.Failed
	}
	return event.Running
}
