package run

import (
	"errors"
	"fmt"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// This file does for a run that was started by hand what our client does for any other.

// Start is the workflow as Temporal starts it.
func (w *Workflow) Start(ctx workflow.Context, sent api.SentInput) (api.RunResult, error) {
	if !execute.NeedsStartCheck(ctx) {
		if sent.IsMalformed {
			return api.RunResult{}, fmt.Errorf("%s. %s", sent.Mistake, api.InputExample)
		}
		return w.run(ctx, sent.Input, nil)
	}
	verdict, err := execute.CheckStart(ctx, api.StartCheck{Run: &sent.Input, Mistake: sent.Mistake})
	if err != nil {
		return api.RunResult{}, err
	}
	input := verdict.Defaults.Complete(sent.Input)
	var refusal error
	if verdict.Refusal != "" {
		refusal = errors.New(verdict.Refusal)
		// They may be what is wrong, and Temporal would not take them.
		input.Job.Labels = nil
	}
	// A client needs the defaults to replay the run.
	if err := workflow.UpsertMemo(ctx, map[string]any{api.DefaultsMemo: verdict.Defaults}); err != nil {
		return api.RunResult{}, err
	}
	if err := replaceSearchAttributes(ctx, input); err != nil {
		return api.RunResult{}, err
	}
	return w.run(ctx, input, refusal)
}

// replaceSearchAttributes sets them from the input alone. The UI gives a copy those of its original, the status too.
func replaceSearchAttributes(ctx workflow.Context, input api.Input) error {
	updates := input.SearchAttributes()
	wanted := temporal.NewSearchAttributes(updates...)
	copied := workflow.GetTypedSearchAttributes(ctx)
	unset := func(key temporal.SearchAttributeKey, update temporal.SearchAttributeUpdate) {
		if copied.ContainsKey(key) && !wanted.ContainsKey(key) {
			updates = append(updates, update)
		}
	}
	unset(api.ModelAttribute, api.ModelAttribute.ValueUnset())
	unset(api.BatchAttribute, api.BatchAttribute.ValueUnset())
	unset(api.ScheduleAttribute, api.ScheduleAttribute.ValueUnset())
	unset(api.LabelsAttribute, api.LabelsAttribute.ValueUnset())
	return workflow.UpsertTypedSearchAttributes(ctx, updates...)
}
