package schedules

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"time"

	schedulepb "go.temporal.io/api/schedule/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/calendar"
	"github.com/durableclause/durableclause/internal/refuse"
	"github.com/durableclause/durableclause/internal/remote"
	"github.com/durableclause/durableclause/internal/storage/payloads"
)

// The Go client exports these errors, and documents them.
var (
	ErrNoSchedule = errors.New("there is no such schedule")
	ErrChanged    = errors.New("the schedule was changed by someone else meanwhile")
)

var validName = regexp.MustCompile(`^\w[\w.-]{0,63}$`)

// CheckName refuses a name that no schedule can have.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return refuse.Errorf("a schedule's name is up to 64 ASCII letters, digits and _ . -")
	}
	return nil
}

// Schedule is a Remote that starts our workflow. Its errors are the Go client's.
type Schedule struct {
	Name    string
	service *remote.Service
	remote  Remote
}

// Named returns the schedule of a name, for a client that was dialled with these options.
func Named(service *remote.Service, options client.Options, name string) Schedule {
	return Schedule{Name: name, service: service, remote: In(service.Temporal, options, name)}
}

func (s Schedule) explain(err error) error {
	if remote.IsNotFound(err) {
		return refuse.Errorf("%w: %s", ErrNoSchedule, s.Name)
	}
	if _, ok := errors.AsType[*serviceerror.InvalidArgument](err); ok || errors.Is(err, ErrBusy) {
		return refuse.Wrap(err)
	}
	return remote.Explain(s.Name, err)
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

// Stored is a schedule as Temporal has it.
type Stored struct {
	*Description
	args  firingArgs
	times *calendar.Times
}

func (s *Stored) action() *workflowpb.NewWorkflowExecutionInfo {
	return s.Schedule.GetAction().GetStartWorkflow()
}

// Job returns the hash of what the schedule starts.
func (s *Stored) Job() string { return s.args.Job }

// Next returns the next times, in the schedule's time zone.
func (s *Stored) Next(now time.Time) []time.Time {
	return s.times.Correct(asTimes(s.GetInfo().GetFutureActionTimes()), now)
}

// Read returns the schedule as it is now.
func (s Schedule) Read(ctx context.Context) (*Stored, error) {
	if !validName.MatchString(s.Name) {
		return nil, refuse.Errorf("%w: %s", ErrNoSchedule, s.Name)
	}
	asking, keysSeen := payloads.WithKeySet(ctx)
	description, err := s.remote.Describe(asking)
	if err := cmp.Or(keysSeen.Require(s.service.Keys), err); err != nil {
		return nil, s.explain(err)
	}
	stored := &Stored{Description: description}
	input := stored.action().GetInput().GetPayloads()
	if stored.action().GetWorkflowType().GetName() != api.FireName || len(input) != 1 {
		return nil, refuse.Errorf("%w: %s starts a workflow of another kind", ErrNoSchedule, s.Name)
	}
	if err := remote.Decode(ctx, s.service, input[0], &stored.args); err != nil {
		return nil, err
	}
	stored.times, err = calendar.Of(description.GetSchedule().GetSpec())
	return stored, err
}

func (s Schedule) nameIsTaken() error {
	return refuse.Errorf("a schedule named %s exists; update it, or choose another name", s.Name)
}

// Create makes the schedule. It calls storeJob, for the hash of what the schedule starts, only if the name seems free.
func (s Schedule) Create(ctx context.Context, timing Timing, summary string, paused bool, storeJob func() (string, error)) error {
	if _, err := s.remote.Describe(ctx); err == nil {
		return s.nameIsTaken()
	}
	job, err := storeJob()
	if err != nil {
		return err
	}
	args := firingArgs{
		Firing:    api.Firing{Schedule: s.Name, Job: job, TimeZone: timing.TimeZone},
		Cron:      timing.Cron,
		TaskQueue: s.service.TaskQueue,
	}
	_, err = s.service.Temporal.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID:   s.Name,
		Spec: timing.spec(),
		Action: &client.ScheduleWorkflowAction{
			ID:            api.ScheduleOwner(s.Name),
			Workflow:      api.FireName,
			TaskQueue:     s.service.TaskQueue,
			Args:          []any{args},
			StaticSummary: summary,
		},
		Paused:         paused,
		Overlap:        timing.Overlap,
		CatchupWindow:  timing.CatchupWindow,
		PauseOnFailure: timing.PauseOnFailure,
	})
	if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return s.nameIsTaken()
	}
	if err != nil {
		return s.explain(err)
	}
	return s.mendAfterSaving(ctx)
}

// Patch makes sure first that the schedule is one of ours.
func (s Schedule) Patch(ctx context.Context, patch *schedulepb.SchedulePatch) error {
	if _, err := s.Read(ctx); err != nil {
		return err
	}
	return s.explain(s.remote.Patch(ctx, patch))
}
