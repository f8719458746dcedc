package payloads

import (
	"context"
	"reflect"
	"strings"
	"sync"
	"time"

	activitypb "go.temporal.io/api/activity/v1"
	commonpb "go.temporal.io/api/common/v1"
	failurepb "go.temporal.io/api/failure/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/durableclause/durableclause/internal/storage/encryption"
)

const (
	// A call that was handed back waits this much longer each time.
	delayStep    = 2 * time.Second
	longestDelay = 2 * time.Minute
)

// missingKeyType is what the SDK calls the error in a failure. No text of a model or a tool can set a type.
var missingKeyType = reflect.TypeFor[encryption.MissingKeyError]().Name()

// handBack rewrites the report of a task that failed for want of a key, so that the run waits for a worker that has it.
// Such a report holds nothing of the run, and stays public, since whoever must fix it may lack this worker's key too.
func handBack(ctx context.Context, service workflowservice.WorkflowServiceClient, taken *attempts, request proto.Message) (_ proto.Message, isPublic bool) {
	switch report := request.(type) {
	case *workflowservice.RespondWorkflowTaskFailedRequest:
		if failure := missingKeyIn(report.GetFailure()); failure != nil {
			report = proto.CloneOf(report)
			report.Failure = failure
			report.Messages = nil
			return report, true
		}
	case *workflowservice.RespondActivityTaskFailedRequest:
		if failure := missingKeyIn(report.GetFailure()); failure != nil {
			report = proto.CloneOf(report)
			report.Failure = failure
			report.LastHeartbeatDetails = nil
			if a, isKnown := taken.find(report.GetTaskToken()); isKnown {
				failure.GetApplicationFailureInfo().NextRetryDelay = durationpb.New(min(time.Duration(a.number)*delayStep, longestDelay))
				if err := a.refund(ctx, service, report); err != nil {
					failure.Message += "; this used up an attempt, since Temporal would not add one: " + err.Error()
				}
			}
			return report, true
		}
	}
	return request, false
}

func missingKeyIn(failure *failurepb.Failure) *failurepb.Failure {
	for ; failure != nil; failure = failure.GetCause() {
		if failure.GetApplicationFailureInfo().GetType() == missingKeyType && strings.HasSuffix(failure.GetMessage(), encryption.KeysVariable) {
			return &failurepb.Failure{
				Message:     "a worker cannot read it: " + failure.GetMessage(),
				FailureInfo: &failurepb.Failure_ApplicationFailureInfo{ApplicationFailureInfo: &failurepb.ApplicationFailureInfo{Type: missingKeyType}},
			}
		}
	}
	return nil
}

// attempt is an activity task that this client has taken.
type attempt struct {
	execution *commonpb.WorkflowExecution
	activity  string
	// most is zero for no limit.
	number, most int32
	expiry       *time.Timer
}

// refund allows the activity one more attempt, in place of this one. Doing it twice does no more.
func (a attempt) refund(ctx context.Context, service workflowservice.WorkflowServiceClient, report *workflowservice.RespondActivityTaskFailedRequest) error {
	if a.most == 0 {
		return nil
	}
	_, err := service.UpdateActivityOptions(ctx, &workflowservice.UpdateActivityOptionsRequest{
		Namespace: report.GetNamespace(), Identity: report.GetIdentity(), Execution: a.execution,
		Activity:        &workflowservice.UpdateActivityOptionsRequest_Id{Id: a.activity},
		ActivityOptions: &activitypb.ActivityOptions{RetryPolicy: &commonpb.RetryPolicy{MaximumAttempts: a.most + 1}},
		UpdateMask:      &fieldmaskpb.FieldMask{Paths: []string{"retry_policy.maximum_attempts"}},
	})
	return err
}

// attempts are those in flight, by their tokens, since a report names nothing else.
type attempts struct{ byToken sync.Map }

func (as *attempts) find(token []byte) (attempt, bool) {
	found, _ := as.byToken.Load(string(token))
	a, isKnown := found.(attempt)
	return a, isKnown
}

// track takes note of a call that has succeeded.
func (as *attempts) track(request, response proto.Message) {
	switch response := response.(type) {
	case *workflowservice.PollActivityTaskQueueResponse:
		as.add(response)
	case *workflowservice.RespondWorkflowTaskCompletedResponse:
		for _, task := range response.GetActivityTasks() {
			as.add(task)
		}
	case *workflowservice.RespondActivityTaskCompletedResponse, *workflowservice.RespondActivityTaskFailedResponse, *workflowservice.RespondActivityTaskCanceledResponse:
		if ended, isKnown := as.byToken.LoadAndDelete(string(request.(interface{ GetTaskToken() []byte }).GetTaskToken())); isKnown {
			ended.(attempt).expiry.Stop()
		}
	}
}

func (as *attempts) add(task *workflowservice.PollActivityTaskQueueResponse) {
	token := string(task.GetTaskToken())
	if token == "" {
		return
	}
	as.byToken.Store(token, attempt{
		execution: task.GetWorkflowExecution(),
		activity:  task.GetActivityId(),
		number:    task.GetAttempt(),
		most:      task.GetRetryPolicy().GetMaximumAttempts(),
		// Not every attempt is reported.
		expiry: time.AfterFunc(max(task.GetStartToCloseTimeout().AsDuration(), time.Minute), func() { as.byToken.Delete(token) }),
	})
}
