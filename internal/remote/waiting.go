package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/remote/visibility"
)

// InboxQuery says which waiting runs are read, from the one that started last. The zero value reads all.
type InboxQuery struct {
	// Batch takes only its runs. Without it, the rows of a batch that was terminated in Temporal are left out: nothing takes their answers.
	Batch string
	// MostRuns bounds them, and MostOfABatch those of each batch, so that a large one hides no other run. Zero is no limit.
	MostRuns, MostOfABatch int
	// StartedBefore is the Next of an earlier inbox.
	StartedBefore time.Time
}

// LeftOutRuns counts the waiting runs that the limits of an InboxQuery have left out.
type LeftOutRuns struct {
	// Batches are those that have more than MostOfABatch.
	Batches []WaitingRows
	// Older are the others beyond MostRuns, which an inbox with StartedBefore set to Next has.
	Older int
	Next  time.Time
}

// WaitingRows counts some of a batch's.
type WaitingRows struct {
	Batch string
	Count int
}

// waitingList goes through the runs of an InboxQuery.
type waitingList struct {
	InboxQuery
	service *Service
	visit   func(*workflowpb.WorkflowExecutionInfo)

	seen    map[string]bool
	ofBatch map[string]int
	// full are the batches that have reached their limit, and before is where the list goes on.
	full   []string
	before time.Time
	// terminated are the batches whose rows are passed over.
	terminated []string
}

// VisitWaiting calls visit with each waiting run that the query takes. Its cost goes by those, and not by the ones that it leaves out.
func (s *Service) VisitWaiting(ctx context.Context, query InboxQuery, visit func(*workflowpb.WorkflowExecutionInfo)) (left LeftOutRuns, err error) {
	l := &waitingList{InboxQuery: query, service: s, visit: visit, seen: map[string]bool{}, ofBatch: map[string]int{}, before: query.StartedBefore}
	for isAtEnd := false; !isAtEnd && !l.isFull(); {
		isAtEnd, err = l.readUntilLimit(ctx)
		if err != nil {
			return left, err
		}
	}
	for _, batch := range l.full {
		count, err := s.count(ctx, waitingQuery(batch, query.StartedBefore, nil))
		if err != nil {
			return left, err
		}
		if count > l.MostOfABatch {
			left.Batches = append(left.Batches, WaitingRows{Batch: batch, Count: count - l.MostOfABatch})
		}
	}
	if l.isFull() {
		left.Next = l.before
		left.Older, err = s.count(ctx, waitingQuery(l.Batch, l.before.Add(-time.Microsecond), l.excluded()))
	}
	return left, err
}

func (l *waitingList) isFull() bool { return l.MostRuns > 0 && len(l.seen) >= l.MostRuns }

func (l *waitingList) excluded() []string {
	return slices.DeleteFunc(slices.Concat(l.full, l.terminated), func(batch string) bool { return !visibility.IsSearchable(batch) })
}

func (l *waitingList) readUntilLimit(ctx context.Context) (isAtEnd bool, err error) {
	for info, err := range l.service.List(ctx, waitingQuery(l.Batch, l.before, l.excluded())) {
		if err != nil {
			return false, err
		}
		id := info.GetExecution().GetWorkflowId()
		batch := visibility.Keyword(info, api.BatchAttribute)
		if l.seen[id] || l.Batch != "" && batch != l.Batch || slices.Contains(l.terminated, batch) {
			continue
		}
		if batch != l.Batch && l.ofBatch[batch] == 0 {
			wasTerminated, err := l.service.wasTerminated(ctx, batch)
			if err != nil {
				return false, err
			}
			if wasTerminated {
				l.terminated = append(l.terminated, batch)
				return false, nil
			}
		}
		l.visit(info)
		l.seen[id] = true
		l.ofBatch[batch]++
		// Others may have started in the same microsecond.
		l.before = info.GetStartTime().AsTime().Add(time.Microsecond)
		if l.ofBatch[batch] == l.MostOfABatch && batch != "" && visibility.IsSearchable(batch) {
			l.full = append(l.full, batch)
			return false, nil
		}
		if l.isFull() {
			return false, nil
		}
	}
	return true, nil
}

func waitingQuery(batch string, before time.Time, otherThan []string) string {
	attribute := api.BatchAttribute.GetName()
	query := visibility.Equals("WorkflowType", api.RunName) + " AND ExecutionStatus = 'Running' AND " +
		visibility.Equals(api.StatusAttribute.GetName(), string(event.Waiting))
	if batch != "" {
		query += " AND " + visibility.MayEqual(attribute, batch)
	}
	if !before.IsZero() {
		query += " AND " + visibility.CompareTime("StartTime", "<", before)
	}
	if len(otherThan) > 0 {
		query += fmt.Sprintf(" AND (%s IS NULL OR %s)", attribute, visibility.NotIn(attribute, otherThan))
	}
	return query
}

func (s *Service) count(ctx context.Context, query string) (int, error) {
	counted, err := s.Temporal.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: query})
	return int(counted.GetCount()), Explain("", err)
}

// ListedRequests returns the open requests in a run's memo. It has none there if they are many or long.
func (s *Service) ListedRequests(ctx context.Context, info *workflowpb.WorkflowExecutionInfo) (requests []api.Request, err error) {
	if memo := info.GetMemo().GetFields()[api.RequestsMemo]; memo != nil {
		err = Decode(ctx, s, memo, &requests)
	}
	return requests, err
}

// RestingRequests returns the open requests of a run without asking a worker, and the run's task queue.
// It returns no requests if the run is doing anything but wait, since its memo may then be out of date.
func (w Workflow) RestingRequests(ctx context.Context) (requests []api.Request, taskQueue string, err error) {
	found, err := w.describe(ctx)
	if err != nil {
		return nil, "", Explain(w.ID, err)
	}
	info := found.GetWorkflowExecutionInfo()
	isBusy := found.GetPendingWorkflowTask() != nil || len(found.GetPendingActivities()) > 0 || found.GetWorkflowExtendedInfo().GetCancelRequested()
	if isBusy || StatusOf(info.GetStatus()).Final() || info.GetType().GetName() != w.Type {
		return nil, "", nil
	}
	requests, err = w.service.ListedRequests(ctx, info)
	return requests, found.GetExecutionConfig().GetTaskQueue().GetName(), err
}

// wasTerminated reports whether a batch was ended from outside, which leaves its open rows as they are.
func (s *Service) wasTerminated(ctx context.Context, batch string) (bool, error) {
	info, err := s.Workflow(api.BatchName, batch).Info(ctx)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_TERMINATED, err
}
