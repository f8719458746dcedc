package workflows

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// The workflow that a schedule starts, and its activities.
const (
	FireName            = "Fire"
	ConfirmFiringName   = "ConfirmFiring"
	PrepareFiringName   = "PrepareFiring"
	RememberAnswersName = "RememberAnswers"
)

// The parameters that a scheduled run is given.
const (
	ScheduledTimeParam  = "scheduled_time"
	PreviousAnswerParam = "previous_answer"
)

// Firing is the input of Fire. It outlasts the schedule's blobs, so it must stay too small to be one.
type Firing struct {
	Schedule string `json:"schedule"`
	// Job is the hash, in the schedule's blobs, of a BatchInput. One without a table stands for a single run.
	Job      string `json:"job"`
	TimeZone string `json:"timeZone"`
	// Backfills are the latest periods that were asked for. A time in one is not late, however old it is.
	Backfills []Period `json:"backfills,omitempty"`
}

// Period includes both of its ends.
type Period struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

// Occasion is one firing.
type Occasion struct {
	Firing
	// ID is that of its run or batch.
	ID   string
	Time time.Time
	// Started is when Temporal fired.
	Started time.Time
}

// Confirmation says whether a firing gets a run.
type Confirmation struct {
	// LeftOut is the reason why it does not.
	LeftOut string `json:"leftOut,omitempty"`
	// TimeZone is the schedule's own, which may have been edited in Temporal.
	TimeZone string `json:"timeZone,omitempty"`
}

// ScheduleOwner returns the name under which a schedule has its blobs. With a time after it, it is the id of a firing.
func ScheduleOwner(schedule string) string { return "schedule:" + schedule }

// FiringID returns the id that Temporal gives the firing for a time.
func FiringID(schedule string, at time.Time) string {
	return ScheduleOwner(schedule) + "-" + at.UTC().Format(time.RFC3339)
}

// FiredID returns the id of the run or batch that a firing starts.
func FiredID(schedule, firing string) string {
	return schedule + "@" + strings.TrimPrefix(firing, ScheduleOwner(schedule)+"-")
}

var firedID = regexp.MustCompile(`^([\w.-]+)@(\d{4}-\d\d-\d\dT[\d:]+Z)$`)

// FiringOf returns the id of the firing that started a run or batch, if one did.
func FiringOf(id string) (string, bool) {
	return firedID.ReplaceAllString(id, ScheduleOwner("$1")+"-$2"), firedID.MatchString(id)
}

var scheduledTime = temporal.NewSearchAttributeKeyTime("TemporalScheduledStartTime")

// Fire starts a schedule's run or batch, and lasts as long, so that Temporal's overlap policies hold for it.
func Fire(ctx workflow.Context, firing Firing) error {
	occasion := Occasion{Firing: firing, ID: FiredID(firing.Schedule, workflow.GetInfo(ctx).WorkflowExecution.ID)}
	occasion.Time, _ = workflow.GetTypedSearchAttributes(ctx).GetTime(scheduledTime)
	occasion.Started = workflow.GetInfo(ctx).WorkflowStartTime
	if workflow.GetVersion(ctx, "confirm-firing", workflow.DefaultVersion, 1) == 1 {
		confirmation, err := confirmFiring(ctx, occasion)
		if err != nil || confirmation.LeftOut != "" {
			return plainError(err)
		}
		occasion.TimeZone = confirmation.TimeZone
	}
	var job *BatchInput
	if err := workflow.ExecuteLocalActivity(local(ctx, "prepare the run"), PrepareFiringName, occasion).Get(ctx, &job); err != nil || job == nil {
		// Without a job, this time has had its run, and a backfill does not pay for it again.
		return plainError(err)
	}
	failure := startFired(ctx, occasion.ID, *job).Get(ctx, nil)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// Some rows of a failed batch may have answers.
	if err := workflow.ExecuteLocalActivity(local(ctx, "keep the answers"), RememberAnswersName, occasion).Get(ctx, nil); err != nil || failure == nil {
		return plainError(err)
	}
	// Temporal hands this error to the next firing, which must not come to depend on this run's blobs.
	return errors.New(occasion.ID + " did not complete")
}

// confirmFiring is an ordinary activity, so that a firing waits here while no worker takes calls, and is judged when one does.
func confirmFiring(ctx workflow.Context, occasion Occasion) (confirmation Confirmation, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 15 * time.Second,
		RetryPolicy:         &temporal.RetryPolicy{MaximumInterval: 10 * time.Second},
		Summary:             "check that the time is still due",
	})
	err = workflow.ExecuteActivity(ctx, ConfirmFiringName, occasion).Get(ctx, &confirmation)
	return confirmation, err
}

func startFired(ctx workflow.Context, id string, job BatchInput) workflow.Future {
	ctx = workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID:            id,
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		ParentClosePolicy:     enums.PARENT_CLOSE_POLICY_REQUEST_CANCEL,
		WaitForCancellation:   true,
		TypedSearchAttributes: temporal.NewSearchAttributes(job.Run.SearchAttributes()...),
		StaticSummary:         job.Run.Summary(),
	})
	if job.Table == "" {
		return workflow.ExecuteChildWorkflow(ctx, RunName, job.Run)
	}
	return workflow.ExecuteChildWorkflow(ctx, BatchName, job)
}
