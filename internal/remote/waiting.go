package remote

import (
	"context"
	"fmt"
	"time"

	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/remote/visibility"
)

// InboxQuery says which waiting runs are read, from the one that started last. The zero value reads all.
type InboxQuery struct {
	// Batch takes only its runs.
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
		left.Older, err = s.count(ctx, waitingQuery(l.Batch, l.before.Add(-time.Microsecond), l.full))
	}
	return left, err
}

func (l *waitingList) isFull() bool { return l.MostRuns > 0 && len(l.seen) >= l.MostRuns }

func (l *waitingList) readUntilLimit(ctx context.Context) (isAtEnd bool, err error) {
	for info, err := range l.service.List(ctx, waitingQuery(l.Batch, l.before, l.full)) {
		if err != nil {
			return false, err
		}
		id := info.GetExecution().GetWorkflowId()
		batch := visibility.Keyword(info, api.BatchAttribute)
		if l.seen[id] || l.Batch != "" && batch != l.Batch {
			continue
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
