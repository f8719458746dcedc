package remote

import (
	"context"
	"errors"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"
	commonpb "go.temporal.io/api/common/v1"
	workflowpb "go.temporal.io/api/workflow/v1"

	"github.com/durableclause/durableclause/api"
)

// Identity tells a run or batch from any other that has had its id, or will have.
type Identity struct {
	// FirstHistory stays the same through rollovers, and through the retries of a batch.
	FirstHistory string
	IsBatch      bool
}

// MayExist reports whether a run or batch can have an id.
func MayExist(id string) bool { return id != "" && CheckID(id, longestDerivedID) == nil }

// Identify returns the identity of the run or batch that has an id now. A row without a workflow has its batch's first history.
func (s *Service) Identify(ctx context.Context, id string) (Identity, error) {
	if !MayExist(id) {
		return Identity{}, fmt.Errorf("%w: %s", ErrNotFound, id)
	}
	description, err := s.Run(id).describe(ctx)
	if err != nil {
		batch, err := s.batchOfUnchangedRow(ctx, id, err)
		return Identity{FirstHistory: batch.FirstHistory}, err
	}
	return s.identityOf(ctx, description.GetWorkflowExecutionInfo())
}

func (s *Service) identityOf(ctx context.Context, info *workflowpb.WorkflowExecutionInfo) (Identity, error) {
	id := info.GetExecution().GetWorkflowId()
	kind := info.GetType().GetName()
	if kind != api.RunName && kind != api.BatchName {
		return Identity{}, fmt.Errorf("%w: %s", ErrNotFound, id)
	}
	identity := Identity{FirstHistory: info.GetFirstRunId(), IsBatch: kind == api.BatchName}
	if memo := info.GetMemo().GetFields()[api.FirstHistoryMemo]; memo != nil {
		err := Decode(ctx, s, memo, &identity.FirstHistory)
		return identity, Explain(id, err)
	}
	if identity.FirstHistory != "" {
		return identity, nil
	}
	// An older server has it only in the history.
	start, err := s.Run(id).startEvent(ctx, info.GetExecution().GetRunId())
	identity.FirstHistory = start.GetFirstExecutionRunId()
	return identity, Explain(id, err)
}

// BatchOfRow returns the identity of the batch that has started or copied the run of an id. For any other run, its error is ErrNotFound.
func (s *Service) BatchOfRow(ctx context.Context, id string) (Identity, error) {
	notFound := fmt.Errorf("%w: %s is no run of a batch", ErrNotFound, id)
	batch, isRow := api.BatchOf(id)
	if !isRow || !MayExist(id) {
		return Identity{}, notFound
	}
	description, err := s.Run(id).describe(ctx)
	if err != nil {
		return s.batchOfUnchangedRow(ctx, id, err)
	}
	info := description.GetWorkflowExecutionInfo()
	if info.GetType().GetName() != api.RunName || info.GetParentExecution().GetWorkflowId() != batch {
		return Identity{}, notFound
	}
	identity, err := s.identityOfParent(ctx, info.GetParentExecution())
	if errors.Is(err, ErrNotFound) {
		// A row can outlast the time for which Temporal keeps the batch's earlier histories.
		return s.Identify(ctx, batch)
	}
	return identity, err
}

func (s *Service) identityOfParent(ctx context.Context, parent *commonpb.WorkflowExecution) (Identity, error) {
	if identity, isKnown := s.knownParents().Get(parent.GetRunId()); isKnown {
		return identity, nil
	}
	description, err := s.Temporal.DescribeWorkflowExecution(ctx, parent.GetWorkflowId(), parent.GetRunId())
	if err != nil {
		return Identity{}, Explain(parent.GetWorkflowId(), err)
	}
	identity, err := s.identityOf(ctx, description.GetWorkflowExecutionInfo())
	if err == nil {
		s.knownParents().Add(parent.GetRunId(), identity)
	}
	return identity, err
}

// batchOfUnchangedRow takes Temporal's error for the id, as unchangedRow does.
func (s *Service) batchOfUnchangedRow(ctx context.Context, id string, temporalErr error) (Identity, error) {
	if _, err := s.Run(id).unchangedRow(ctx, temporalErr); err != nil {
		return Identity{}, err
	}
	batch, _ := api.BatchOf(id)
	return s.Identify(ctx, batch)
}

// knownParents holds identities by the id of a history. That never changes, and a batch's rows have few parents between them.
func (s *Service) knownParents() *lru.Cache[string, Identity] {
	const size = 1024
	s.parentsOnce.Do(func() {
		s.parents, _ = lru.New[string, Identity](size) // It fails only for a size below one.
	})
	return s.parents
}
