// Package remote is the Go client's side of Temporal's workflow service. It starts, queries, lists, locks and deletes
// the workflows of runs and batches, and turns Temporal's errors into the client's.
package remote

import (
	"context"
	"fmt"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/hint"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/encryption"
)

// Service is a namespace and a task queue in Temporal, with the blob store that their payloads refer to.
type Service struct {
	Temporal  client.Client
	Namespace string
	TaskQueue string
	// Vault has CheckKey as its guard.
	Vault blob.KeyedVault
	Keys  encryption.Keyring

	parentsOnce sync.Once
	parents     *lru.Cache[string, Identity]
}

// Workflow is a workflow id, which stands for its newest history that is no duplicate.
type Workflow struct {
	ID string
	// Type is the one that IsOpen expects.
	Type    string
	service *Service
}

// Workflow returns that of an id, without asking whether there is one.
func (s *Service) Workflow(workflowType, id string) Workflow {
	return Workflow{ID: id, Type: workflowType, service: s}
}

// Run is Workflow for a run.
func (s *Service) Run(id string) Workflow { return s.Workflow(api.RunName, id) }

// Exists reports whether a workflow of any type has the id. It is false if Temporal does not answer.
func (s *Service) Exists(ctx context.Context, id string) bool {
	return s.Temporal.GetWorkflow(ctx, id, "").GetRunID() != ""
}

// Decode reads a payload that Temporal's client has left as it came.
func Decode[T any](ctx context.Context, s *Service, payload *commonpb.Payload, into *T) error {
	payload, err := blob.Resolve(ctx, s.Vault, payload)
	if err != nil {
		return err
	}
	return converter.GetDefaultDataConverter().FromPayload(payload, into)
}

// Blobs returns the workflow's own.
func (w Workflow) Blobs() blob.Store { return w.service.Vault.For(w.ID) }

func (w Workflow) String() string { return strings.ToLower(w.Type) + " " + w.ID }

// NewestHistory returns the id of the history that the workflow's id stands for now.
func (w Workflow) NewestHistory(ctx context.Context) (string, error) {
	description, err := w.describe(ctx)
	return description.GetWorkflowExecutionInfo().GetExecution().GetRunId(), Explain(w.ID, err)
}

// IsOpen reports whether it has yet to end. That needs no worker.
func (w Workflow) IsOpen(ctx context.Context) (bool, error) {
	if !MayExist(w.ID) {
		return false, fmt.Errorf("%w: %s", ErrNotFound, w.ID)
	}
	description, err := w.describe(ctx)
	if err != nil {
		_, err = w.unchangedRow(ctx, err)
		return false, err
	}
	switch info := description.GetWorkflowExecutionInfo(); info.GetType().GetName() {
	case w.Type:
		return !StatusOf(info.GetStatus()).Final(), nil
	case api.BatchName:
		return false, fmt.Errorf("%s is %w; %w", w.ID, ErrIsBatch, &hint.Error{Before: "see ", Remedy: hint.BatchHandle})
	}
	return false, fmt.Errorf("%w: %s is not a %s", ErrNotFound, w.ID, strings.ToLower(w.Type))
}

// RequireOpen refuses a workflow that has ended.
func (w Workflow) RequireOpen(ctx context.Context) error {
	open, err := w.IsOpen(ctx)
	if err == nil && !open {
		return refuse.Errorf("%s has already ended", w)
	}
	return err
}

// RequireEnded refuses a workflow that is open.
func (w Workflow) RequireEnded(ctx context.Context) error {
	open, err := w.IsOpen(ctx)
	if open {
		return refuse.Errorf("%s has not ended; cancel it first", w)
	}
	return err
}

// Cancel asks an open workflow to stop.
func (w Workflow) Cancel(ctx context.Context) error {
	if err := w.RequireOpen(ctx); err != nil {
		return err
	}
	return Explain(w.ID, w.service.Temporal.CancelWorkflow(ctx, w.ID, ""))
}

// Signal returns an ErrNotFound for a workflow that has ended.
func Signal[T api.Approval | api.Reply | api.Control](ctx context.Context, w Workflow, name string, value T) error {
	if err := w.CheckKey(ctx); err != nil {
		return err
	}
	return SignalChecked(ctx, w, name, value)
}

// SignalChecked is Signal for a caller that has passed CheckKey.
func SignalChecked[T api.Approval | api.Reply | api.Control](ctx context.Context, w Workflow, name string, value T) error {
	return Explain(w.ID, w.service.Temporal.SignalWorkflow(ctx, w.ID, "", name, value))
}

// SignalAction is Signal for a batch's action without settings. That holds nothing of a user's, so it needs no key.
func (w Workflow) SignalAction(ctx context.Context, action api.Action) error {
	return Explain(w.ID, w.service.Temporal.SignalWorkflow(ctx, w.ID, "", api.ControlSignal, api.Control{Action: action}))
}

// StatusOf returns the status of a run or batch whose workflow has this one.
func StatusOf(status enums.WorkflowExecutionStatus) event.Status {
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

// EndChecker returns a function that reports whether a workflow has ended or is gone. It reads no payload, so it needs no key.
func EndChecker(temporal client.Client) func(ctx context.Context, id string) (bool, error) {
	return func(ctx context.Context, id string) (bool, error) {
		description, err := temporal.DescribeWorkflowExecution(ctx, id, "")
		if IsNotFound(err) {
			return true, nil
		}
		return err == nil && StatusOf(description.GetWorkflowExecutionInfo().GetStatus()).Final(), err
	}
}
