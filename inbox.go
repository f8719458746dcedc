package durableclause

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	workflowpb "go.temporal.io/api/workflow/v1"
	"golang.org/x/sync/errgroup"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/remote/visibility"
)

// OpenRequest is a request with the run that waits for it.
type OpenRequest struct {
	Run   string `json:"run"`
	Skill string `json:"skill"`
	Batch string `json:"batch,omitempty"`
	Request
}

// Inbox is what waits for a person.
type Inbox struct {
	// Requests start with the one that has waited longest.
	Requests []OpenRequest
	// Unread has an error for each waiting run whose requests could not be read.
	Unread  []error
	LeftOut LeftOutRuns
}

type (
	// InboxQuery says which waiting runs are read. The zero value reads all.
	InboxQuery = remote.InboxQuery
	// LeftOutRuns counts those that its limits have left out.
	LeftOutRuns = remote.LeftOutRuns
	// WaitingRows are those of one batch.
	WaitingRows = remote.WaitingRows
)

const (
	// runsAskedAtOnce bounds the questions and signals to runs that are under way together.
	runsAskedAtOnce = 16
	// askTimeout is for a run that has to be asked for its requests, and may have no worker.
	askTimeout = 15 * time.Second
)

// Inbox returns the open requests of the runs that wait. Like List, it may lag by a moment.
func (c *Client) Inbox(ctx context.Context, query InboxQuery) (Inbox, error) {
	type waitingRun struct {
		requests []OpenRequest
		err      error
	}
	var runs []*waitingRun
	var reading errgroup.Group
	reading.SetLimit(runsAskedAtOnce)
	leftOut, err := c.service.VisitWaiting(ctx, query, func(info *workflowpb.WorkflowExecutionInfo) {
		run := &waitingRun{}
		runs = append(runs, run)
		reading.Go(func() error {
			run.requests, run.err = c.requestsOf(ctx, info)
			return nil
		})
	})
	err = errors.Join(err, reading.Wait())
	inbox := Inbox{LeftOut: leftOut}
	for _, run := range runs {
		inbox.Requests = append(inbox.Requests, run.requests...)
		if run.err != nil {
			inbox.Unread = append(inbox.Unread, run.err)
		}
	}
	slices.SortStableFunc(inbox.Requests, func(a, b OpenRequest) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Run, b.Run)) })
	return inbox, cmp.Or(err, ctx.Err())
}

// requestsOf asks a waiting run only if its memo does not list its requests.
func (c *Client) requestsOf(ctx context.Context, info *workflowpb.WorkflowExecutionInfo) ([]OpenRequest, error) {
	id := info.GetExecution().GetWorkflowId()
	pending, err := c.service.ListedRequests(ctx, info)
	if err == nil && len(pending) == 0 {
		asking, cancel := context.WithTimeout(ctx, askTimeout)
		defer cancel()
		var state State
		state, err = c.Run(id).State(asking)
		pending = state.Pending
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", id, err)
	}
	open := make([]OpenRequest, len(pending))
	for i, request := range pending {
		open[i] = OpenRequest{
			Run:     id,
			Skill:   visibility.Keyword(info, api.SkillAttribute),
			Batch:   visibility.Keyword(info, api.BatchAttribute),
			Request: request,
		}
	}
	return open, nil
}

// ShownRequest names a request that a person has read.
type ShownRequest struct {
	Run, ID string
	// Digest is that of the request as it was shown. One that says anything else is not settled.
	Digest string
}

// Shown returns what names the request in SettleAll.
func (r OpenRequest) Shown() ShownRequest {
	return ShownRequest{Run: r.Run, ID: r.ID, Digest: r.Digest()}
}

// SettleAll gives one response to many requests, several at a time. It calls report with the outcome of each, never twice at once.
// It stops at the first error that is not about a single request, and returns that.
func (c *Client) SettleAll(ctx context.Context, requests []ShownRequest, response Response, report func(ShownRequest, error)) error {
	type outcome struct {
		request ShownRequest
		err     error
	}
	outcomes := make(chan outcome)
	keys := &keyChecks{service: c.service, passed: map[string]bool{}}
	var failure error
	go func() {
		defer close(outcomes)
		// A signal under way is left to finish, so that its outcome is known.
		settling, untilFailure := errgroup.WithContext(ctx)
		settling.SetLimit(runsAskedAtOnce)
		for _, request := range requests {
			settling.Go(func() error {
				if untilFailure.Err() != nil {
					return untilFailure.Err()
				}
				err := c.Run(request.Run).settleShown(ctx, request, response, keys)
				if err != nil && !errors.Is(err, ErrRefused) && !errors.Is(err, ErrNotFound) {
					return fmt.Errorf("%s: %w", request.Run, err)
				}
				outcomes <- outcome{request: request, err: err}
				return nil
			})
		}
		failure = settling.Wait()
	}()
	for settled := range outcomes {
		report(settled.request, settled.err)
	}
	return failure
}

// settleShown asks the run for its request only if Temporal does not list it.
func (r *Run) settleShown(ctx context.Context, shown ShownRequest, response Response, keys *keyChecks) error {
	listed, taskQueue, _ := r.workflow().RestingRequests(ctx) // An error comes up again when the run is asked.
	var request Request
	var err error
	if at := slices.IndexFunc(listed, func(open Request) bool { return open.ID == shown.ID }); at >= 0 {
		request = listed[at]
		err = keys.check(ctx, taskQueue)
	} else {
		request, err = r.openRequest(ctx, shown.ID)
	}
	if err != nil {
		return err
	}
	if shown.Digest != "" && shown.Digest != request.Digest() {
		return refuse.Errorf("%s of run %s is not the request that was shown", request.ID, r.ID)
	}
	return r.sendResponse(ctx, request, response)
}

// keyChecks asks once for each task queue whether the client may send to it.
type keyChecks struct {
	service *remote.Service
	mutex   sync.Mutex
	passed  map[string]bool
}

func (k *keyChecks) check(ctx context.Context, taskQueue string) error {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.passed[taskQueue] {
		return nil
	}
	err := k.service.CheckKeyFor(ctx, taskQueue)
	k.passed[taskQueue] = err == nil
	return err
}
