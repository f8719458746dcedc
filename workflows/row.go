package workflows

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/event"
)

// A row's run outlives the history of its batch that started it, so the two talk by signals.

const (
	reportSignal = "report"
	// A batch answers with the text of its refusal, or with an empty one.
	placeSignal = "place"
	callSignal  = "call"
)

type reportKind string

const (
	rowWaits      reportKind = "waits"
	rowWantsPlace reportKind = placeSignal
	rowWantsCall  reportKind = callSignal
	rowEnded      reportKind = "ended"
)

// report is what a row tells its batch.
type report struct {
	Kind reportKind `json:"kind"`
	RowResult
	// Request comes with rowWantsGrant and rowKeeps, and Sizes with any report of a row that has a Grant.
	Request *grantRequest `json:"request,omitempty"`
	Sizes   CallSizes     `json:"sizes,omitempty"`
}

// RowResult is where the run of one row stands, or how it ended.
type RowResult struct {
	Row    int          `json:"row"`
	Run    string       `json:"run,omitempty"`
	Status event.Status `json:"status,omitempty"`
	Answer *string      `json:"answer,omitempty"`
	Error  string       `json:"error,omitempty"`
	// Cause is the same for two errors that differ only in their details. It is empty where a goal merely failed.
	Cause     string   `json:"cause,omitempty"`
	Usage     Spending `json:"usage,omitzero"`
	Conflicts int      `json:"conflicts,omitempty"`
}

var wordWithDigit = regexp.MustCompile(`[\w-]*\d[\w-]*`)

// ResultOf returns a run's state as the result of a row.
func ResultOf(row int, run string, state State) RowResult {
	result := RowResult{Row: row, Run: run, Status: state.Status, Answer: state.Answer, Error: state.Error, Usage: state.Usage.Spending, Conflicts: state.Conflicts}
	// The flag that raises a single run's budget is, for a batch, that of all rows together.
	if strings.HasPrefix(state.Error, "the budget of") {
		result.Error = strings.Replace(state.Error, "--budget-calls", "--row-calls", 1)
	}
	if state.Status == event.Failed && !state.NoSolution {
		heading, _, _ := strings.Cut(state.Error, "\n")
		result.Cause = wordWithDigit.ReplaceAllString(clip(heading, 300), "#")
	}
	return result
}

var errBatchGone = errors.New("its batch has ended")

func (r *run) tellBatch(ctx workflow.Context, kind reportKind) error {
	return r.sendReport(ctx, report{Kind: kind})
}

// sendReport adds to a report where the row stands.
func (r *run) sendReport(ctx workflow.Context, news report) error {
	job := r.input.Job
	if job.Batch == "" {
		return nil
	}
	state, _ := r.queryState()
	news.RowResult = ResultOf(job.Row, workflow.GetInfo(ctx).WorkflowExecution.ID, state)
	if job.Grant != nil {
		news.Sizes = r.Sizes
	}
	for {
		err := workflow.SignalExternalWorkflow(ctx, job.Batch, "", reportSignal, news).Get(ctx, nil)
		if _, gone := errors.AsType[*temporal.UnknownExternalWorkflowExecutionError](err); gone {
			return errBatchGone
		} else if err == nil {
			return nil
		}
		// The batch's history is full of signals, and it is about to roll over.
		if err := workflow.Sleep(ctx, 5*time.Second); err != nil {
			return err
		}
	}
}

// askBatch waits for leave to go on, or to call a model. One answer is as good as another, so branches may ask at once.
func (r *run) askBatch(ctx workflow.Context, kind reportKind) error {
	if r.input.Job.Batch == "" {
		return nil
	}
	if err := r.tellBatch(ctx, kind); err != nil {
		return fmt.Errorf("the row cannot go on: %w", err)
	}
	var refusal string
	answer := workflow.NewSelector(ctx)
	answer.AddReceive(workflow.GetSignalChannel(ctx, string(kind)), func(channel workflow.ReceiveChannel, _ bool) { channel.Receive(ctx, &refusal) })
	answer.AddReceive(ctx.Done(), func(workflow.ReceiveChannel, bool) {})
	answer.Select(ctx)
	if refusal != "" {
		return errors.New(refusal)
	}
	return ctx.Err()
}

// onlyWaits reports whether a row has a place that it does not use: a person is asked, and no step is at work.
func (r *run) onlyWaits() bool {
	return r.input.Job.Batch != "" && !r.lacksPlace && r.hasRequests() &&
		!slices.ContainsFunc(r.Open, func(step *openStep) bool { return !step.isParked || step.Decision != nil })
}

// leavePlace and regainPlace both block, so a lock keeps their signals in turn.
func (r *run) leavePlace(ctx workflow.Context) {
	r.lacksPlace = true
	r.giveUpGrant()
	if r.placeLock.Lock(ctx) == nil {
		defer r.placeLock.Unlock()
		_ = r.tellBatch(ctx, rowWaits) // A batch that has ended has no places.
	}
}

// regainPlace is for a step that has waited, and is to go on.
func (r *run) regainPlace(ctx workflow.Context) error {
	if !r.lacksPlace {
		return nil
	}
	if err := r.placeLock.Lock(ctx); err != nil {
		return err
	}
	defer r.placeLock.Unlock()
	if !r.lacksPlace {
		return nil
	}
	err := r.askBatch(ctx, rowWantsPlace)
	r.lacksPlace = err != nil
	return err
}
