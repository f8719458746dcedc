package durableclause

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
)

// Summary is a run or a batch as a list shows it.
type Summary struct {
	ID       string       `json:"id"`
	Kind     Kind         `json:"kind"`
	Skill    string       `json:"skill"`
	Status   event.Status `json:"status"`
	Model    string       `json:"model,omitempty"`
	Batch    string       `json:"batch,omitempty"`
	Schedule string       `json:"schedule,omitempty"`
	Labels   []string     `json:"labels,omitempty"`
	// Started is when its newest history began.
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
}

// Kind tells runs from batches.
type Kind string

// The kinds.
const (
	RunKind   Kind = "run"
	BatchKind Kind = "batch"
)

// Filter narrows a list to what matches all of its fields that are set.
type Filter struct {
	// Without a Kind or a Batch, a list has batches in place of their rows.
	Kind   Kind
	Status event.Status
	// Open is running or waiting.
	Open                   bool
	Skill, Batch, Schedule string
	Labels                 []string
	// StartedAfter and StartedBefore are compared with Summary.Started.
	StartedAfter, StartedBefore time.Time
}

// query finds all that the filter takes, and perhaps more: check each result with matches.
func (f Filter) query() (string, error) {
	isRun := equals("WorkflowType", api.RunName)
	isBatch := equals("WorkflowType", api.BatchName)
	terms := []string{fmt.Sprintf("(%s OR (%s AND %s IS NULL))", isBatch, isRun, api.BatchAttribute.GetName()), "ExecutionStatus != 'ContinuedAsNew'"}
	if f.Kind == BatchKind {
		terms[0] = isBatch
	} else if f.Kind == RunKind || f.Batch != "" {
		terms[0] = isRun
	}
	switch f.Status {
	case "":
	case event.Running, event.Waiting:
		f.Open = true
		terms = append(terms, equals(api.StatusAttribute.GetName(), string(f.Status)))
	case event.Completed:
		terms = append(terms, "ExecutionStatus = 'Completed'")
	case event.Failed:
		terms = append(terms, "ExecutionStatus IN ('Failed', 'TimedOut')")
	case event.Cancelled:
		terms = append(terms, "ExecutionStatus IN ('Canceled', 'Terminated')")
	default:
		return "", refusal{fmt.Errorf("a status is running, waiting, completed, failed or cancelled, not %q", f.Status)}
	}
	add := func(isSet bool, term string) {
		if isSet {
			terms = append(terms, term)
		}
	}
	skill := api.SkillAttribute.GetName()
	add(f.Open, "ExecutionStatus = 'Running'")
	add(f.Skill != "", fmt.Sprintf("(%s OR %s)", mayEqual(skill, skillKeyword(f.Skill)), mayEqual(skill, skillKeyword(f.Skill+".dml"))))
	add(f.Batch != "", mayEqual(api.BatchAttribute.GetName(), f.Batch))
	add(f.Schedule != "", mayEqual(api.ScheduleAttribute.GetName(), f.Schedule))
	add(!f.StartedAfter.IsZero(), compareTime("StartTime", ">", f.StartedAfter))
	add(!f.StartedBefore.IsZero(), compareTime("StartTime", "<", f.StartedBefore))
	for _, label := range f.Labels {
		add(isSearchable(label), equals(api.LabelsAttribute.GetName(), label))
	}
	return strings.Join(terms, " AND "), nil
}

// skillKeyword returns a skill's name as the index has it, where a long one is cut.
func skillKeyword(name string) string {
	var input api.Input
	input.Skill.Name = name
	keyword, _ := temporal.NewSearchAttributes(input.SearchAttributes()...).GetKeyword(api.SkillAttribute)
	return keyword
}

// matches compares the filter's texts exactly, which Temporal's index cannot do for every text.
func (f Filter) matches(summary Summary) bool {
	switch {
	case f.Skill != "" && summary.Skill != skillKeyword(f.Skill) && summary.Skill != skillKeyword(f.Skill+".dml"):
		return false
	case f.Batch != "" && summary.Batch != f.Batch:
		return false
	case f.Schedule != "" && summary.Schedule != f.Schedule:
		return false
	}
	for _, label := range f.Labels {
		if !hasKeyword(summary.Labels, label) {
			return false
		}
	}
	return true
}

// List returns runs and batches, the open ones first and then the newest. Temporal's index of them may lag by a moment.
func (c *Client) List(ctx context.Context, filter Filter) iter.Seq2[Summary, error] {
	return func(yield func(Summary, error) bool) {
		query, err := filter.query()
		if err != nil {
			yield(Summary{}, err)
			return
		}
		for info, err := range c.executions(ctx, query) {
			summary := summarize(info)
			if err == nil && !filter.matches(summary) {
				continue
			}
			// A batch that was retried has ended more than once.
			if (err != nil || summary.Kind != BatchKind || !summary.Status.Final() || c.isLatest(ctx, info)) && !yield(summary, err) {
				return
			}
		}
	}
}

func (c *Client) isLatest(ctx context.Context, info *workflowpb.WorkflowExecutionInfo) bool {
	return c.temporal.GetWorkflow(ctx, info.GetExecution().GetWorkflowId(), "").GetRunID() == info.GetExecution().GetRunId()
}

func (c *Client) executions(ctx context.Context, query string) iter.Seq2[*workflowpb.WorkflowExecutionInfo, error] {
	const pageSize = 500
	return func(yield func(*workflowpb.WorkflowExecutionInfo, error) bool) {
		request := &workflowservice.ListWorkflowExecutionsRequest{PageSize: pageSize, Query: query}
		for {
			page, err := c.temporal.ListWorkflow(ctx, request)
			if err != nil {
				yield(nil, explain("", err))
				return
			}
			for _, info := range page.GetExecutions() {
				if !yield(info, nil) {
					return
				}
			}
			request.NextPageToken = page.GetNextPageToken()
			if len(request.NextPageToken) == 0 {
				return
			}
		}
	}
}

// executionsOf returns the histories that a workflow id has had.
func (c *Client) executionsOf(ctx context.Context, id string) iter.Seq2[*workflowpb.WorkflowExecutionInfo, error] {
	return func(yield func(*workflowpb.WorkflowExecutionInfo, error) bool) {
		for info, err := range c.executions(ctx, mayEqual("WorkflowId", id)) {
			if err == nil && info.GetExecution().GetWorkflowId() != id {
				continue
			}
			if !yield(info, err) {
				return
			}
		}
	}
}

func attributeOf[T string | []string](info *workflowpb.WorkflowExecutionInfo, key temporal.SearchAttributeKey) (value T) {
	// Most are optional.
	_ = converter.GetDefaultDataConverter().FromPayload(info.GetSearchAttributes().GetIndexedFields()[key.GetName()], &value)
	return value
}

func summarize(info *workflowpb.WorkflowExecutionInfo) Summary {
	text := func(key temporal.SearchAttributeKey) string {
		// SQLite gives a text with its separator back as a list.
		return cmp.Or(attributeOf[string](info, key), strings.Join(attributeOf[[]string](info, key), sqliteSeparator))
	}
	summary := Summary{
		ID: info.GetExecution().GetWorkflowId(), Kind: RunKind, Status: statusOf(info.GetStatus()), Started: info.GetStartTime().AsTime(),
		Skill: text(api.SkillAttribute), Model: text(api.ModelAttribute),
		Batch: text(api.BatchAttribute), Schedule: text(api.ScheduleAttribute), Labels: attributeOf[[]string](info, api.LabelsAttribute),
	}
	if info.GetType().GetName() == api.BatchName {
		summary.Kind = BatchKind
	}
	if summary.Status.Final() {
		summary.Ended = info.GetCloseTime().AsTime()
	} else if text(api.StatusAttribute) == string(event.Waiting) {
		summary.Status = event.Waiting
	}
	return summary
}
