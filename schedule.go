package durableclause

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/workflows"
)

// ErrNoSchedule is an ErrRefused for a name that no schedule has.
var ErrNoSchedule = errors.New("there is no such schedule")

// Schedule is a handle on a schedule.
type Schedule struct {
	Name   string
	client *Client
}

// Schedule returns a handle on the schedule of this name, without asking whether there is one.
func (c *Client) Schedule(name string) *Schedule { return &Schedule{name, c} }

// ScheduleSettings say what a schedule starts, and when.
type ScheduleSettings struct {
	Timing
	// Without Rows, each firing is one run of Job.Run, and the rest of Job does not count.
	Job  BatchSettings
	Rows *Rows
}

var scheduleName = regexp.MustCompile(`^\w[\w.-]{0,63}$`)

// Check returns the error, which is ErrRefused, that Create and Update would give before they ask the server.
// It completes the settings as they would, and returns the notes of Bind.
func (s *ScheduleSettings) Check(name string) (notes []string, err error) {
	if !scheduleName.MatchString(name) {
		return nil, refusal{errors.New("a schedule's name is up to 64 ASCII letters, digits and _ . -")}
	}
	if err := s.check(); err != nil {
		return nil, refusal{err}
	}
	s.Job.Run.Job.Schedule, s.Job.Run.Params = name, jobs.WithScheduleParams(s.Job.Run.Params)
	if s.Rows != nil {
		return Bind(&s.Job, *s.Rows)
	}
	if err := Validate("", s.Job.Run); err != nil {
		return nil, err
	}
	if err := jobs.CheckParams(s.Job.Run); err != nil {
		return nil, refusal{err}
	}
	return nil, nil
}

func (s *Schedule) temporal(ctx context.Context) client.ScheduleHandle {
	return s.client.temporal.ScheduleClient().GetHandle(ctx, s.Name)
}

func (s *Schedule) owner() string { return workflows.ScheduleOwner(s.Name) }

func (s *Schedule) explain(err error) error {
	if _, ok := errors.AsType[*serviceerror.NotFound](err); ok {
		return refusal{fmt.Errorf("%w: %s", ErrNoSchedule, s.Name)}
	}
	if _, ok := errors.AsType[*serviceerror.InvalidArgument](err); ok {
		return refusal{err}
	}
	return explain(s.Name, err)
}

// CaptureWorkspace is Client.CaptureWorkspace for the schedule. A worker on this machine reads the folder anew at each firing.
func (s *Schedule) CaptureWorkspace(ctx context.Context, dir string) (_ workflows.Workspace, notes []string, err error) {
	return s.client.CaptureWorkspace(ctx, jobs.FilesOf(s.owner()), dir)
}

// firingArgs are what the schedule gives to Fire. Temporal does not give a cron expression back, so they keep it.
type firingArgs struct {
	workflows.Firing
	Cron string `json:"cron,omitempty"`
}

func (s *Schedule) store(ctx context.Context, settings ScheduleSettings) (_ *client.ScheduleWorkflowAction, err error) {
	blobs, job := s.client.vault.For(s.owner()), workflows.BatchInput{BatchSettings: settings.Job}
	if settings.Rows != nil {
		job.Rows = len(settings.Rows.Rows)
		if job.Table, err = jobs.PutTable(ctx, blobs, *settings.Rows, nil); err != nil {
			return nil, err
		}
	}
	args := firingArgs{workflows.Firing{Schedule: s.Name, TimeZone: settings.TimeZone}, settings.Cron}
	args.Job, err = jobs.Put(ctx, blobs, job)
	return &client.ScheduleWorkflowAction{
		ID: s.owner(), Workflow: workflows.FireName, TaskQueue: s.client.options.TaskQueue, Args: []any{args}, StaticSummary: job.Run.Summary(),
	}, err
}

// Create makes the schedule.
func (s *Schedule) Create(ctx context.Context, settings ScheduleSettings, paused bool) error {
	if _, err := settings.Check(s.Name); err != nil {
		return err
	}
	exists := refusal{fmt.Errorf("a schedule named %s exists; update it, or choose another name", s.Name)}
	if _, err := s.temporal(ctx).Describe(ctx); err == nil {
		return exists
	}
	action, err := s.store(ctx, settings)
	if err != nil {
		return err
	}
	_, err = s.client.temporal.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: s.Name, Spec: settings.spec(), Action: action, Paused: paused,
		Overlap: settings.Overlap, CatchupWindow: settings.CatchupWindow, PauseOnFailure: settings.PauseOnFailure,
	})
	if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return exists
	}
	return s.explain(err)
}

// Update replaces the schedule's settings, from its next firing on.
func (s *Schedule) Update(ctx context.Context, settings ScheduleSettings) error {
	if _, err := settings.Check(s.Name); err != nil {
		return err
	}
	if _, _, err := s.describe(ctx); err != nil {
		return err
	}
	return s.explain(s.temporal(ctx).Update(ctx, client.ScheduleUpdateOptions{DoUpdate: func(old client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
		action, err := s.store(ctx, settings)
		return &client.ScheduleUpdate{Schedule: &client.Schedule{
			Action: action, Spec: new(settings.spec()), State: old.Description.Schedule.State,
			Policy: &client.SchedulePolicies{Overlap: settings.Overlap, CatchupWindow: settings.CatchupWindow, PauseOnFailure: settings.PauseOnFailure},
		}}, err
	}}))
}

// act does something to a schedule, having made sure that it is one of ours.
func (s *Schedule) act(ctx context.Context, do func(client.ScheduleHandle) error) error {
	if _, _, err := s.describe(ctx); err != nil {
		return err
	}
	return s.explain(do(s.temporal(ctx)))
}

// Pause keeps the schedule from firing.
func (s *Schedule) Pause(ctx context.Context, note string) error {
	return s.act(ctx, func(h client.ScheduleHandle) error { return h.Pause(ctx, client.SchedulePauseOptions{Note: note}) })
}

// Resume ends a pause. The times within it are not made up for.
func (s *Schedule) Resume(ctx context.Context, note string) error {
	return s.act(ctx, func(h client.ScheduleHandle) error { return h.Unpause(ctx, client.ScheduleUnpauseOptions{Note: note}) })
}

// Trigger fires the schedule now, and returns the id of what it starts, or "" if that has not started within
// a few seconds. An unspecified overlap policy is the schedule's own. A firing that it skips is ErrRefused.
func (s *Schedule) Trigger(ctx context.Context, overlap enums.ScheduleOverlapPolicy) (id string, err error) {
	before, _, err := s.describe(ctx)
	if err != nil {
		return "", err
	}
	if err := s.temporal(ctx).Trigger(ctx, client.ScheduleTriggerOptions{Overlap: overlap}); err != nil {
		return "", s.explain(err)
	}
	const patience = 5 * time.Second
	for asked := time.Now(); time.Since(asked) < patience; time.Sleep(100 * time.Millisecond) {
		after, _, err := s.describe(ctx)
		if err != nil {
			return "", err
		}
		if recent := after.Info.RecentActions; after.Info.NumActions > before.Info.NumActions && len(recent) > 0 && recent[len(recent)-1].StartWorkflowResult != nil {
			id := workflows.FiredID(s.Name, recent[len(recent)-1].StartWorkflowResult.WorkflowID)
			if s.client.temporal.GetWorkflow(ctx, id, "").GetRunID() != "" {
				return id, nil
			}
		} else if after.Info.NumActionsSkippedOverlap > before.Info.NumActionsSkippedOverlap {
			return "", refusal{fmt.Errorf("schedule %s did not fire, since its last run is still open; --overlap-policy AllowAll starts another", s.Name)}
		}
	}
	return "", nil
}

// mostBackfilled keeps a mistyped year from starting runs without end.
const mostBackfilled = 500

// Backfill fires the schedule for each of its past times from start to end that has had no run. It returns how many times there are.
func (s *Schedule) Backfill(ctx context.Context, start, end time.Time, overlap enums.ScheduleOverlapPolicy) (count int, err error) {
	if now := time.Now(); end.After(now) {
		end = now
	}
	if end.Before(start) {
		return 0, refusal{errors.New("a backfill must start before its end, and in the past")}
	}
	err = s.act(ctx, func(h client.ScheduleHandle) error {
		// Temporal's list leaves out its start.
		times, err := s.client.temporal.WorkflowService().ListScheduleMatchingTimes(ctx, &workflowservice.ListScheduleMatchingTimesRequest{
			Namespace: s.client.options.Temporal.Namespace, ScheduleId: s.Name, StartTime: timestamppb.New(start.Add(-time.Millisecond)), EndTime: timestamppb.New(end),
		})
		if count = len(times.GetStartTime()); err != nil {
			return err
		} else if count > mostBackfilled {
			return refusal{fmt.Errorf("the period has more than %d of the schedule's times; backfill it in parts", mostBackfilled)}
		}
		return h.Backfill(ctx, client.ScheduleBackfillOptions{Backfill: []client.ScheduleBackfill{{Start: start, End: end, Overlap: overlap}}})
	})
	return count, err
}

// Delete removes the schedule, and the previous answers that it keeps. Its runs stay, and an open one goes on.
func (s *Schedule) Delete(ctx context.Context) error {
	settings, err := s.Settings(ctx)
	if err == nil {
		err = s.client.forgetFolder(settings.Job.Run.Workspace)
	}
	// A schedule whose blobs or key are lost can still be deleted.
	if errors.Is(err, ErrRefused) || errors.Is(err, ErrUnreachable) {
		return err
	}
	if err := s.temporal(ctx).Delete(ctx); err != nil {
		return s.explain(err)
	}
	return s.client.deleteBlobs(ctx, append(jobs.AnswerOwners(s.Name), jobs.FilesOf(s.owner()), s.owner())...)
}

// Schedules returns the names of the schedules, in order. Temporal's index of them may lag by a moment.
func (c *Client) Schedules(ctx context.Context) (names []string, err error) {
	entries, err := c.temporal.ScheduleClient().List(ctx, client.ScheduleListOptions{})
	for err == nil && entries.HasNext() {
		var entry *client.ScheduleListEntry
		if entry, err = entries.Next(); err == nil && entry.WorkflowType.Name == workflows.FireName {
			names = append(names, entry.ID)
		}
	}
	slices.Sort(names)
	return names, explain("", err)
}
