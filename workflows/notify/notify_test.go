package notify

import (
	"errors"
	"strings"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
)

// startNotice has a run that has sent two notices send a third, whose delivery takes a second and fails.
func startNotice(t *testing.T, job api.Job, notice api.Notice) (env *workflowtest.Env, sent int) {
	env = workflowtest.New(t, "r")
	workflowtest.Script(env, api.NotifyName, workflowtest.Step[bool]{Err: errors.New("nobody is there")})
	sent, err := workflowtest.Execute(env, func(ctx workflow.Context, sent int) (int, error) {
		Start(ctx, api.Input{Job: job}, &sent, notice)
		if workflow.Now(ctx).After(workflowtest.Start) {
			t.Error("the run waited for the delivery")
		}
		return sent, nil
	}, 2)
	if err != nil {
		t.Fatal(err)
	}
	return env, sent
}

func TestANoticeIsCompletedAndKeptSmall(t *testing.T) {
	long := strings.Repeat("x", 2*longestAnswer)
	job := api.Job{Notify: "https://hooks.invalid/", Schedule: "daily", Labels: []string{"a"}}
	env, sent := startNotice(t, job, api.Notice{Text: "is done", Answer: &long, Error: long, LeftOut: &api.LeftOut{Reason: "one is left", Fetch: "get it"}})

	delivery := env.Commands(api.NotifyName)[0]
	if sent != 3 || delivery.Target != "notify:r:3" || delivery.Child.ParentClosePolicy != enums.PARENT_CLOSE_POLICY_ABANDON {
		t.Errorf("notice %d has the options %+v", sent, delivery.Child)
	}
	webhook := workflowtest.Arg[api.Webhook](delivery, 0)
	notice := webhook.Notice
	if webhook.URL != job.Notify || notice.Text != "r is done; one is left; to fetch its files: get it" || notice.Schedule != "daily" || len(notice.Labels) != 1 {
		t.Errorf("%q goes to %s, for %q with %q", notice.Text, webhook.URL, notice.Schedule, notice.Labels)
	}
	if *notice.Answer != long[:longestAnswer]+"…" || notice.Error != long[:longestError]+"…" {
		t.Errorf("the answer has %d bytes, and the error %d", len(*notice.Answer), len(notice.Error))
	}
}

func TestWithoutAnAddressNothingIsSent(t *testing.T) {
	if env, sent := startNotice(t, api.Job{}, api.Notice{}); sent != 2 || len(env.Commands(api.NotifyName)) > 0 {
		t.Errorf("%d notices are counted, and %+v was started", sent, env.Commands(api.NotifyName))
	}
}

func TestADeliveryIsTriedForADay(t *testing.T) {
	env := workflowtest.New(t, "notify:r:1")
	refused := errors.New("HTTP 500")
	workflowtest.Script(env, api.SendWebhookName, workflowtest.Step[bool]{Err: refused})
	_, err := workflowtest.Execute(env, func(ctx workflow.Context, webhook api.Webhook) (bool, error) {
		return true, Notify(ctx, webhook)
	}, api.Webhook{})
	options := env.Commands(api.SendWebhookName)[0].Activity
	if !errors.Is(err, refused) || options.ScheduleToCloseTimeout != 24*time.Hour || options.RetryPolicy.MaximumAttempts != 0 {
		t.Errorf("got %v, under %+v", err, options)
	}
}
