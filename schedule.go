package durableclause

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	schedulepb "go.temporal.io/api/schedule/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/jobs"
	"github.com/durableclause/durableclause/internal/schedules"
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

	// base lets Update tell the caller's changes from those of others.
	base scheduleVersion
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

func (s *Schedule) remote() schedules.Remote {
	return schedules.In(s.client.temporal, s.client.options.Temporal, s.Name)
}

func (s *Schedule) owner() string { return api.ScheduleOwner(s.Name) }

func (s *Schedule) explain(err error) error {
	if _, ok := errors.AsType[*serviceerror.NotFound](err); ok {
		return refusal{fmt.Errorf("%w: %s", ErrNoSchedule, s.Name)}
	}
	if _, ok := errors.AsType[*serviceerror.InvalidArgument](err); ok || errors.Is(err, schedules.ErrBusy) {
		return refusal{err}
	}
	return explain(s.Name, err)
}

// CaptureWorkspace is Client.CaptureWorkspace for the schedule. A worker on this machine reads the folder anew at each firing.
func (s *Schedule) CaptureWorkspace(ctx context.Context, dir string) (_ api.Workspace, notes []string, err error) {
	return s.client.CaptureWorkspace(ctx, jobs.FilesOf(s.owner()), dir)
}

// firingArgs are what the schedule gives to Fire, and what the client keeps with that.
type firingArgs struct {
	api.Firing
	// Cron is as the user wrote it, which Temporal does not give back.
	Cron string `json:"cron,omitempty"`
	// TaskQueue is that of the client that last set the schedule.
	TaskQueue string `json:"taskQueue,omitempty"`
	// Edits are the ids of the latest, by which each learns that Temporal has taken it.
	Edits []string `json:"edits,omitempty"`
}

// storeJob returns the hash of the job.
func (s *Schedule) storeJob(ctx context.Context, settings ScheduleSettings) (hash string, err error) {
	blobs := s.client.vault.For(s.owner())
	job := api.BatchInput{BatchSettings: settings.Job}
	if settings.Rows != nil {
		job.Rows = len(settings.Rows.Rows)
		job.Table, err = jobs.PutTable(ctx, blobs, *settings.Rows, nil)
		if err != nil {
			return "", err
		}
	}
	return jobs.Put(ctx, blobs, job)
}

// Create makes the schedule.
func (s *Schedule) Create(ctx context.Context, settings ScheduleSettings, paused bool) error {
	// A new schedule has no times to keep.
	settings.Custom = false
	if _, err := settings.Check(s.Name); err != nil {
		return err
	}
	exists := refusal{fmt.Errorf("a schedule named %s exists; update it, or choose another name", s.Name)}
	if _, err := s.remote().Describe(ctx); err == nil {
		return exists
	}
	job, err := s.storeJob(ctx, settings)
	if err != nil {
		return err
	}
	queue := s.client.options.TaskQueue
	args := firingArgs{Firing: api.Firing{Schedule: s.Name, Job: job, TimeZone: settings.TimeZone}, Cron: settings.Cron, TaskQueue: queue}
	action := &client.ScheduleWorkflowAction{
		ID: s.owner(), Workflow: api.FireName, TaskQueue: queue, Args: []any{args}, StaticSummary: settings.Job.Run.Summary(),
	}
	_, err = s.client.temporal.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: s.Name, Spec: settings.spec(), Action: action, Paused: paused,
		Overlap: settings.Overlap, CatchupWindow: settings.CatchupWindow, PauseOnFailure: settings.PauseOnFailure,
	})
	if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return exists
	}
	if err != nil {
		return s.explain(err)
	}
	return s.mendAfterSaving(ctx)
}

// patch makes sure first that the schedule is one of ours.
func (s *Schedule) patch(ctx context.Context, patch *schedulepb.SchedulePatch) error {
	if _, err := s.describe(ctx); err != nil {
		return err
	}
	return s.explain(s.remote().Patch(ctx, patch))
}

// Pause keeps the schedule from firing.
func (s *Schedule) Pause(ctx context.Context, note string) error {
	return s.patch(ctx, &schedulepb.SchedulePatch{Pause: cmp.Or(note, "paused")})
}

// Resume ends a pause. The times within it are not made up for.
func (s *Schedule) Resume(ctx context.Context, note string) error {
	return s.patch(ctx, &schedulepb.SchedulePatch{Unpause: cmp.Or(note, "resumed")})
}

// Trigger fires the schedule now, and returns the id of what it starts, or "" if that has not started within
// a few seconds. An unspecified overlap policy is the schedule's own. A firing that it skips is ErrRefused.
func (s *Schedule) Trigger(ctx context.Context, overlap enums.ScheduleOverlapPolicy) (id string, err error) {
	before, err := s.describe(ctx)
	if err != nil {
		return "", err
	}
	now := time.Now()
	if err := s.remote().Trigger(ctx, now, overlap); err != nil {
		return "", s.explain(err)
	}
	// A firing that Temporal has started only needs a worker's turn, which may be slow to come on a busy machine.
	const patienceToFire, patienceToStart = 5 * time.Second, 15 * time.Second
	asked := time.Now()
	for id == "" {
		after, err := s.remote().Describe(ctx)
		if err != nil {
			return "", s.explain(err)
		}
		firing := triggered(before.GetInfo(), after.GetInfo(), api.FiringID(s.Name, now))
		switch {
		case firing != "":
			id = api.FiredID(s.Name, firing)
		case after.GetInfo().GetOverlapSkipped() > before.GetInfo().GetOverlapSkipped():
			return "", refusal{fmt.Errorf("schedule %s did not fire, since its last run is still open; --overlap-policy AllowAll starts another", s.Name)}
		case time.Since(asked) > patienceToFire:
			return "", nil
		default:
			time.Sleep(100 * time.Millisecond)
		}
	}
	for s.client.temporal.GetWorkflow(ctx, id, "").GetRunID() == "" {
		if time.Since(asked) > patienceToStart || ctx.Err() != nil {
			return "", ctx.Err()
		}
		time.Sleep(50 * time.Millisecond)
	}
	return id, nil
}

// triggered returns the firing that a trigger has started between two descriptions, if any.
// An older server names it by its own clock, and not as expected.
func triggered(before, after *schedulepb.ScheduleInfo, expected string) (firing string) {
	recent := after.GetRecentActions()
	added := min(max(int(after.GetActionCount()-before.GetActionCount()), 0), len(recent))
	for _, action := range recent[len(recent)-added:] {
		id := action.GetStartWorkflowResult().GetWorkflowId()
		if id == expected {
			return id
		}
		if schedules.IsTrigger(action) && action.GetActualTime().AsTime().Sub(action.GetScheduleTime().AsTime()) < time.Second {
			firing = id
		}
	}
	return firing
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
	if err := s.mend(ctx); err != nil {
		return 0, err
	}
	// Temporal's list leaves out its start.
	after := start.Add(-time.Millisecond)
	listed, err := s.remote().MatchingTimes(ctx, after, end)
	if err != nil {
		return 0, s.explain(err)
	}
	err = s.edit(ctx, func(stored *storedSchedule) error {
		count = len(stored.times.Correct(listed, after))
		if count > mostBackfilled {
			return refusal{fmt.Errorf("the period has more than %d of the schedule's times; backfill it in parts", mostBackfilled)}
		}
		const periodsKept = 6
		stored.args.Backfills = appendAndKeep(stored.args.Backfills, api.Period{Start: start.UTC(), End: end.UTC()}, periodsKept)
		return nil
	})
	if err != nil {
		return count, err
	}
	request := &schedulepb.BackfillRequest{StartTime: timestamppb.New(start), EndTime: timestamppb.New(end), OverlapPolicy: overlap}
	return count, s.explain(s.remote().Patch(ctx, &schedulepb.SchedulePatch{BackfillRequest: []*schedulepb.BackfillRequest{request}}))
}

// Delete removes the schedule, its history, and the previous answers that it keeps. Its runs stay, and an open one goes on.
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
	owners := append(jobs.AnswerOwners(s.Name), jobs.FilesOf(s.owner()), s.owner())
	firings := equals("TemporalScheduledById", s.Name)
	return errors.Join(s.removeHistories(ctx), s.client.deleteBlobs(ctx, owners...), s.client.removeFiringsWithoutRun(ctx, firings))
}

// removeFiringsWithoutRun removes those that match a query and have ended. Any other firing goes with its run.
func (c *Client) removeFiringsWithoutRun(ctx context.Context, query string) error {
	query += " AND " + equals("WorkflowType", api.FireName) + " AND ExecutionStatus != 'Running'"
	for info, err := range c.executions(ctx, query) {
		if err != nil {
			return err
		}
		firing := info.GetExecution()
		schedule := attributeOf[string](info, temporal.NewSearchAttributeKeyKeyword("TemporalScheduledById"))
		_, err := c.temporal.DescribeWorkflowExecution(ctx, api.FiredID(schedule, firing.GetWorkflowId()), "")
		if _, hasNoRun := errors.AsType[*serviceerror.NotFound](err); hasNoRun {
			err = c.deleteHistory(ctx, firing.GetWorkflowId(), firing.GetRunId())
		}
		if err != nil {
			return explain(firing.GetWorkflowId(), err)
		}
	}
	return nil
}

// Schedules returns the names of the schedules, in order. Temporal's index of them may lag by a moment.
func (c *Client) Schedules(ctx context.Context) (names []string, err error) {
	entries, err := c.temporal.ScheduleClient().List(ctx, client.ScheduleListOptions{})
	for err == nil && entries.HasNext() {
		var entry *client.ScheduleListEntry
		entry, err = entries.Next()
		if err == nil && entry.WorkflowType.Name == api.FireName {
			names = append(names, entry.ID)
		}
	}
	slices.Sort(names)
	return names, explain("", err)
}
