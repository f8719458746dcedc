package durableclause

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	workflowpb "go.temporal.io/api/workflow/v1"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/calendar"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/schedules"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/payloads"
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
	// Skipped counts the times left out for an open run or for a later time, and Missed those beyond the catch-up window.
	Skipped, Missed int
}

// Outcome is what came of one firing.
type Outcome struct {
	Summary
	Error string `json:"error,omitempty"`
}

// storedSchedule is a schedule as Temporal has it.
type storedSchedule struct {
	*schedules.Description
	args  firingArgs
	times *calendar.Times
}

func (s *storedSchedule) action() *workflowpb.NewWorkflowExecutionInfo {
	return s.Schedule.GetAction().GetStartWorkflow()
}

// scheduleVersion is what settings were when they were read.
type scheduleVersion struct {
	schedule string
	timing   Timing
	// job is the hash of the stored job, and content that of what was read from it. Storing that again need not give the same bytes.
	job, content string
}

func (s *storedSchedule) version() scheduleVersion {
	return scheduleVersion{schedule: s.args.Schedule, timing: s.timing(), job: s.args.Job}
}

func (s *Schedule) describe(ctx context.Context) (*storedSchedule, error) {
	if !scheduleName.MatchString(s.Name) {
		return nil, refusal{fmt.Errorf("%w: %s", ErrNoSchedule, s.Name)}
	}
	asking, keysSeen := payloads.WithKeySet(ctx)
	description, err := s.remote().Describe(asking)
	if err := cmp.Or(keysSeen.Require(s.client.options.EncryptionKeys), err); err != nil {
		return nil, s.explain(err)
	}
	stored := &storedSchedule{Description: description}
	input := stored.action().GetInput().GetPayloads()
	if stored.action().GetWorkflowType().GetName() != api.FireName || len(input) != 1 {
		return nil, refusal{fmt.Errorf("%w: %s starts a workflow of another kind", ErrNoSchedule, s.Name)}
	}
	if err := decode(ctx, s.client, input[0], &stored.args); err != nil {
		return nil, err
	}
	stored.times, err = calendar.Of(description.GetSchedule().GetSpec())
	return stored, err
}

func (s *Schedule) read(ctx context.Context) (stored *storedSchedule, job api.BatchInput, err error) {
	stored, err = s.describe(ctx)
	if err != nil {
		return nil, job, err
	}
	job, err = jobs.Get[api.BatchInput](ctx, s.client.vault.For(s.owner()), stored.args.Job)
	return stored, job, err
}

// Settings returns the schedule's settings as they are now. Change them, and give them to Update.
func (s *Schedule) Settings(ctx context.Context) (ScheduleSettings, error) {
	stored, job, err := s.read(ctx)
	if err != nil {
		return ScheduleSettings{}, err
	}
	settings := ScheduleSettings{Timing: stored.timing(), Job: job.BatchSettings, base: stored.version()}
	if job.Table != "" {
		rows, err := jobs.GetTable(ctx, s.client.vault.For(s.owner()), job.Table)
		if err != nil {
			return settings, err
		}
		settings.Rows = &rows
	}
	settings.base.content, err = settings.jobContent()
	return settings, err
}

func (s *ScheduleSettings) jobContent() (hash string, err error) {
	data, err := json.Marshal(ScheduleSettings{Job: s.Job, Rows: s.Rows})
	return blob.Hash(data), err
}

// State returns where the schedule stands now. It needs no worker.
func (s *Schedule) State(ctx context.Context) (ScheduleState, error) {
	stored, job, err := s.read(ctx)
	if err != nil {
		return ScheduleState{}, err
	}
	info := stored.GetInfo()
	state := ScheduleState{
		Timing:  stored.timing(),
		Skill:   job.Run.Skill.Name,
		Rows:    job.Rows,
		Paused:  stored.Schedule.GetState().GetPaused(),
		Note:    stored.Schedule.GetState().GetNotes(),
		Next:    stored.times.Correct(schedules.AsTimes(info.GetFutureActionTimes()), time.Now()),
		Skipped: int(info.GetOverlapSkipped()),
		Missed:  int(info.GetMissedCatchupWindow()),
	}
	for _, action := range slices.Backward(info.GetRecentActions()) {
		firing := action.GetStartWorkflowResult().GetWorkflowId()
		if firing == "" {
			continue
		}
		outcome, err := s.outcomeOf(ctx, firing)
		if errors.Is(err, ErrNotFound) {
			continue
		}
		if err != nil {
			return state, err
		}
		wasLeftOut := outcome.ID == firing && outcome.Status == event.Completed
		if !wasLeftOut && !slices.ContainsFunc(state.Recent, func(seen Outcome) bool { return seen.ID == outcome.ID }) {
			state.Recent = append(state.Recent, outcome)
		}
	}
	return state, nil
}

// outcomeOf describes what a firing started, or else the firing, which has then failed to start it or is about to.
func (s *Schedule) outcomeOf(ctx context.Context, firing string) (Outcome, error) {
	description, err := s.client.temporal.DescribeWorkflowExecution(ctx, api.FiredID(s.Name, firing), "")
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
