package durableclause

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/remote/visibility"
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

// List returns runs and batches, the open ones first and then the newest. Temporal's index of them may lag by a moment.
func (c *Client) List(ctx context.Context, filter Filter) iter.Seq2[Summary, error] {
	return func(yield func(Summary, error) bool) {
		query, err := filter.query()
		if err != nil {
			yield(Summary{}, err)
			return
		}
		for info, err := range c.service.ListLatest(ctx, query) {
			summary := summarize(info)
			if err == nil && !filter.matches(summary) {
				continue
			}
			if !yield(summary, err) {
				return
			}
		}
	}
}

// Count returns how many of the runs or batches in the client's task queue match. Like List, it may lag by a moment.
func (c *Client) Count(ctx context.Context, filter Filter) (int64, error) {
	query, err := filter.query()
	if err != nil {
		return 0, err
	}
	query += " AND " + visibility.MayEqual("TaskQueue", c.options.TaskQueue)
	if filter.hasExactQuery() && visibility.IsSearchable(c.options.TaskQueue) {
		counted, err := c.service.Temporal.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: query})
		return counted.GetCount(), remote.Explain("", err)
	}
	var count int64
	for info, err := range c.service.ListLatest(ctx, query) {
		if err != nil {
			return 0, err
		}
		if info.GetTaskQueue() == c.options.TaskQueue && filter.matches(summarize(info)) {
			count++
		}
	}
	return count, nil
}

// query finds all that the filter takes, and perhaps more: check each result with matches.
func (f Filter) query() (string, error) {
	isRun := visibility.Equals("WorkflowType", api.RunName)
	isBatch := visibility.Equals("WorkflowType", api.BatchName)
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
		terms = append(terms, visibility.Equals(api.StatusAttribute.GetName(), string(f.Status)))
	case event.Completed:
		terms = append(terms, "ExecutionStatus = 'Completed'")
	case event.Failed:
		status := api.StatusAttribute.GetName()
		terms = append(terms, "ExecutionStatus IN ('Failed', 'TimedOut')", fmt.Sprintf("(%s != '%s' OR %[1]s IS NULL)", status, api.DuplicateStatus))
	case event.Cancelled:
		terms = append(terms, "ExecutionStatus IN ('Canceled', 'Terminated')")
	default:
		return "", refuse.Errorf("a status is running, waiting, completed, failed or cancelled, not %q", f.Status)
	}
	add := func(isSet bool, term string) {
		if isSet {
			terms = append(terms, term)
		}
	}
	skill := api.SkillAttribute.GetName()
	add(f.Open, "ExecutionStatus = 'Running'")
	add(f.Skill != "", fmt.Sprintf("(%s OR %s)", visibility.MayEqual(skill, skillKeyword(f.Skill)), visibility.MayEqual(skill, skillKeyword(f.Skill+".dml"))))
	add(f.Batch != "", visibility.MayEqual(api.BatchAttribute.GetName(), f.Batch))
	add(f.Schedule != "", visibility.MayEqual(api.ScheduleAttribute.GetName(), f.Schedule))
	add(!f.StartedAfter.IsZero(), visibility.CompareTime("StartTime", ">", f.StartedAfter))
	add(!f.StartedBefore.IsZero(), visibility.CompareTime("StartTime", "<", f.StartedBefore))
	for _, label := range f.Labels {
		add(visibility.IsSearchable(label), visibility.Equals(api.LabelsAttribute.GetName(), label))
	}
	return strings.Join(terms, " AND "), nil
}

// hasExactQuery is false with labels, whose case SQLite ignores.
func (f Filter) hasExactQuery() bool {
	return len(f.Labels) == 0 && visibility.IsSearchable(f.Skill) && visibility.IsSearchable(f.Batch) && visibility.IsSearchable(f.Schedule)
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
		if !visibility.HasKeyword(summary.Labels, label) {
			return false
		}
	}
	return true
}

func summarize(info *workflowpb.WorkflowExecutionInfo) Summary {
	summary := Summary{
		ID:       info.GetExecution().GetWorkflowId(),
		Kind:     RunKind,
		Skill:    visibility.Keyword(info, api.SkillAttribute),
		Status:   remote.StatusOf(info.GetStatus()),
		Model:    visibility.Keyword(info, api.ModelAttribute),
		Batch:    visibility.Keyword(info, api.BatchAttribute),
		Schedule: visibility.Keyword(info, api.ScheduleAttribute),
		Labels:   visibility.Keywords(info, api.LabelsAttribute),
		Started:  info.GetStartTime().AsTime(),
	}
	if info.GetType().GetName() == api.BatchName {
		summary.Kind = BatchKind
	}
	if summary.Status.Final() {
		summary.Ended = info.GetCloseTime().AsTime()
	} else if visibility.Keyword(info, api.StatusAttribute) == string(event.Waiting) {
		summary.Status = event.Waiting
	}
	return summary
}
