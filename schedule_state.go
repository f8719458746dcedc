package durableclause

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/client"

	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/payloads"
	"github.com/durableclause/durableclause/workflows"
)

// ScheduleState is where a schedule stands.
type ScheduleState struct {
	Timing
	Skill string
	// Rows is zero for a schedule of single runs.
	Rows   int
	Paused bool
	Note   string
	// Next are the next times, in the schedule's time zone.
	Next []time.Time
	// Recent are the latest runs or batches, newest first.
	Recent []Outcome
	// Skipped counts the times left out because one before was still open, and Missed those beyond the catch-up window.
	Skipped, Missed int
}

// Outcome is what came of one firing.
type Outcome struct {
	Summary
	Error string `json:"error,omitempty"`
}

func (s *Schedule) argsOf(ctx context.Context, description *client.ScheduleDescription) (args firingArgs, err error) {
	if action, ok := description.Schedule.Action.(*client.ScheduleWorkflowAction); ok && action.Workflow == workflows.FireName && len(action.Args) == 1 {
		if payload, ok := action.Args[0].(*commonpb.Payload); ok {
			err = decode(ctx, s.client, payload, &args)
			return args, err
		}
	}
	return args, refusal{fmt.Errorf("%w: %s starts a workflow of another kind", ErrNoSchedule, s.Name)}
}

func (s *Schedule) describe(ctx context.Context) (*client.ScheduleDescription, firingArgs, error) {
	if !scheduleName.MatchString(s.Name) {
		return nil, firingArgs{}, refusal{fmt.Errorf("%w: %s", ErrNoSchedule, s.Name)}
	}
	asking, stored := payloads.WithCensus(ctx)
	description, err := s.temporal(ctx).Describe(asking)
	// Temporal's client would only say that the schedule's summary is not a string.
	if err = cmp.Or(stored.Require(s.client.options.EncryptionKeys), err); err != nil {
		return nil, firingArgs{}, s.explain(err)
	}
	args, err := s.argsOf(ctx, description)
	return description, args, err
}

func (s *Schedule) read(ctx context.Context) (description *client.ScheduleDescription, timing Timing, job workflows.BatchInput, err error) {
	description, args, err := s.describe(ctx)
	if err != nil {
		return nil, timing, job, err
	}
	spec, policy := description.Schedule.Spec, description.Schedule.Policy
	timing = Timing{args.Cron, 0, args.TimeZone, spec.Jitter, policy.Overlap, policy.CatchupWindow, policy.PauseOnFailure}
	if args.Cron == "" && len(spec.Intervals) > 0 {
		timing.Every = spec.Intervals[0].Every
	}
	job, err = jobs.Get[workflows.BatchInput](ctx, s.client.vault.For(s.owner()), args.Job)
	return description, timing, job, err
}

// Settings returns what the schedule was given.
func (s *Schedule) Settings(ctx context.Context) (ScheduleSettings, error) {
	_, timing, job, err := s.read(ctx)
	settings := ScheduleSettings{Timing: timing, Job: job.BatchSettings}
	if err != nil || job.Table == "" {
		return settings, err
	}
	rows, err := jobs.GetTable(ctx, s.client.vault.For(s.owner()), job.Table)
	settings.Rows = &rows
	return settings, err
}

// State returns where the schedule stands now. It needs no worker.
func (s *Schedule) State(ctx context.Context) (ScheduleState, error) {
	description, timing, job, err := s.read(ctx)
	if err != nil {
		return ScheduleState{}, err
	}
	zone, err := time.LoadLocation(timing.TimeZone)
	if err != nil {
		return ScheduleState{}, err
	}
	info := description.Info
	state := ScheduleState{
		Timing: timing, Skill: job.Run.Skill.Name, Rows: job.Rows, Paused: description.Schedule.State.Paused, Note: description.Schedule.State.Note,
		Skipped: info.NumActionsSkippedOverlap, Missed: info.NumActionsMissedCatchupWindow,
	}
	for _, next := range info.NextActionTimes {
		state.Next = append(state.Next, next.In(zone))
	}
	for _, action := range slices.Backward(info.RecentActions) {
		if action.StartWorkflowResult == nil {
			continue
		}
		outcome, err := s.outcomeOf(ctx, action.StartWorkflowResult.WorkflowID)
		if err == nil && !slices.ContainsFunc(state.Recent, func(seen Outcome) bool { return seen.ID == outcome.ID }) {
			state.Recent = append(state.Recent, outcome)
		} else if err != nil && !errors.Is(err, ErrNotFound) {
			return state, err
		}
	}
	return state, nil
}

// outcomeOf describes what a firing started, or else the firing, which has then failed to start it or is about to.
func (s *Schedule) outcomeOf(ctx context.Context, firing string) (Outcome, error) {
	description, err := s.client.temporal.DescribeWorkflowExecution(ctx, workflows.FiredID(s.Name, firing), "")
	if errors.Is(explain(firing, err), ErrNotFound) {
		description, err = s.client.temporal.DescribeWorkflowExecution(ctx, firing, "")
	}
	outcome := Outcome{Summary: summarize(description.GetWorkflowExecutionInfo())}
	if outcome.Status == event.Failed {
		if _, failure, _ := awaitEnd[State](ctx, handle{ID: outcome.ID, client: s.client}); failure != nil {
			outcome.Error = messageOf(failure)
		}
	}
	return outcome, explain(firing, err)
}
