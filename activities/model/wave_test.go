package model

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities/attempt"
	"github.com/durableclause/durableclause/activities/provider"
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/billing"
)

// waveRig runs the activities against the validating server. It is also their observer and their publisher.
type waveRig struct {
	*testing.T
	server     *billing.Server
	activities *Activities

	used      effect.Usage
	published []event.Event
}

func (*waveRig) ModelCall(context.Context, Attempt) (context.Context, func(*effect.Reply, error)) {
	panic("a deferred call is not made live")
}
func (r *waveRig) DeferredCall(_ provider.Model, used effect.Usage) { r.used.Add(used) }
func (*waveRig) Retrying(effect.Kind, string)                       {}
func (r *waveRig) Publish(events ...event.Event)                    { r.published = append(r.published, events...) }
func (*waveRig) Flush(context.Context, string)                      {}

func newWaveRig(t *testing.T) *waveRig {
	r := &waveRig{T: t, server: billing.Start(func(c billing.Conversation) billing.Reply { return billing.Reply{Text: "re " + c.Task()} })}
	t.Cleanup(r.server.Close)
	accounts := map[provider.Name]provider.Account{
		provider.OpenAI:    {Key: "sk-openai-0123456789", BaseURL: r.server.URL + "/v1"},
		provider.Anthropic: {Key: "sk-ant-0123456789", BaseURL: r.server.URL},
	}
	r.activities = &Activities{
		Provider:      &provider.Client{Access: provider.Access{Accounts: accounts}},
		Conversations: newConversations(t),
		Attempts:      &attempt.Tracker{},
		Events:        attempt.Events{Publisher: r},
		Observer:      r,
	}
	return r
}

// try runs an activity under a workflow's id, with some attempts.
func try[Out, In any](r *waveRig, workflowID, name string, in In, attempts int32) (out Out, _ error) {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment()
	env.SetTestTimeout(time.Minute)
	env.SetStartWorkflowOptions(client.StartWorkflowOptions{ID: workflowID})
	env.RegisterActivity(r.activities)
	env.ExecuteWorkflow(func(ctx workflow.Context) (out Out, err error) {
		ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
			StartToCloseTimeout: time.Hour,
			HeartbeatTimeout:    time.Minute,
			RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: attempts},
		})
		err = workflow.ExecuteActivity(ctx, name, in).Get(ctx, &out)
		return out, err
	})
	err := env.GetWorkflowResult(&out)
	return out, err
}

func perform[Out, In any](r *waveRig, workflowID, name string, in In) Out {
	r.Helper()
	out, err := try[Out](r, workflowID, name, in, 1)
	if err != nil {
		r.Fatal(name, err)
	}
	return out
}

// deferCalls has a run of its own ask each question.
func (r *waveRig) deferCalls(model string, questions ...string) api.JobOrder {
	order := api.JobOrder{Key: strings.Repeat("ab", 16), Since: time.Now()}
	for i, question := range questions {
		call := api.DeferredCall{Run: fmt.Sprint("row-", i), Step: 3}
		in := api.ModelTurnInput{Model: api.Model{Name: model}, Turn: api.Turn{New: messagesOf(question)}}
		in.Fingerprint = "of " + call.Run
		in.Events = api.PendingEvents{{Type: event.Log}}
		call.Request = perform[api.StoredCall](r, call.Run, api.DeferCallName, in).Request
		order.Calls = append(order.Calls, call)
	}
	return order
}

// finish polls, collects and clears a job that has ended. It returns the ends, and the outcomes that the runs take.
func (r *waveRig) finish(order api.JobOrder, job api.ProviderJob) (ends []api.CallEnd, taken []api.ModelOutcome) {
	r.Helper()
	job = perform[api.ProviderJob](r, "wave", api.PollJobName, job)
	if job.Status != api.JobEnded {
		r.Fatalf("the job is %s: %s", job.Status, job.Handle)
	}
	for i, outcome := range perform[[]api.CallOutcome](r, "wave", api.CollectJobName, api.CollectJobInput{Order: order, Job: job}) {
		if outcome.Run != order.Calls[i].Run || outcome.Step != order.Calls[i].Step {
			r.Errorf("outcome %d is %+v", i, outcome)
		}
		ends = append(ends, outcome.End)
		taken = append(taken, api.ModelOutcome{})
		if outcome.End == api.CallAnswered {
			taken[i] = perform[api.ModelOutcome](r, outcome.Run, api.TakeReplyName, outcome.Reply)
		}
	}
	for range 2 {
		perform[struct{}](r, "wave", api.ClearJobName, job)
	}
	isKept := func(job billing.Job) bool { return job.API == billing.Messages && !job.IsDeleted }
	if len(r.server.Files()) > 0 || slices.ContainsFunc(r.server.Jobs(), isKept) {
		r.Errorf("the provider keeps %+v and %+v", r.server.Files(), r.server.Jobs())
	}
	return ends, taken
}

func forEachAPI(t *testing.T, test func(r *waveRig, model string)) {
	for _, model := range []string{"openai:scripted", "openai:gpt-6-luna", "anthropic:claude-sonnet-5-5"} {
		t.Run(model, func(t *testing.T) { test(newWaveRig(t), model) })
	}
}

func TestAWaveGivesEachRunItsOutcome(t *testing.T) {
	forEachAPI(t, func(r *waveRig, model string) {
		fates := map[string]billing.Fate{"expire": billing.Expire, "pass": billing.FailInPassing, "fail": billing.FailForGood}
		r.server.SetBatching(billing.Batching{Fate: func(e billing.Entry) billing.Fate { return fates[e.Task()] }})
		order := r.deferCalls(model, "short", longText, "expire", "pass", "fail")
		plan := perform[api.WavePlan](r, "wave", api.PlanWaveName, order.WaveCalls)
		if len(plan.Jobs) != 1 || !slices.Equal(plan.Jobs[0], order.Calls) || len(r.published) != 5 || r.published[1].Run != "row-1" {
			r.Fatalf("planned %+v, and published %+v", plan, r.published)
		}

		ends, taken := r.finish(order, perform[api.ProviderJob](r, "wave", api.SendJobName, order))
		if want := []api.CallEnd{api.CallAnswered, api.CallAnswered, api.CallUnanswered, api.CallUnanswered, api.CallAnswered}; !slices.Equal(ends, want) {
			r.Fatalf("the ends are %v", ends)
		}
		if taken[0].Reply.Content != "re short" || taken[0].Fingerprint != "of row-0" || taken[0].StoredMessages != "" {
			r.Errorf("the first run took %+v", taken[0])
		}
		stored, _, err := r.activities.Conversations.load(r.Context(), "row-1", api.Turn{StoredPrefix: taken[1].StoredPrefix})
		if err != nil || len(stored) != 1 || stored[0].Content != longText {
			r.Errorf("the second run has stored %v, %v", stored, err)
		}
		if failed := taken[4].Failed; failed.Fault.Kind != string(provider.BadRequest) || failed.RetryAfter != 0 || failed.Usage.TotalTokens != 0 {
			r.Errorf("the last run took %+v", failed)
		}
		billed := r.server.Ledger().Usage()
		if r.used.InputTokens != int64(billed.Input+billed.Read+billed.Written) || r.used.OutputTokens != int64(billed.Output) {
			r.Errorf("counted %+v, and was billed %+v", r.used, billed)
		}
	})
}

func TestACancelledJobGivesTheRepliesThatItHas(t *testing.T) {
	forEachAPI(t, func(r *waveRig, model string) {
		fates := map[string]billing.Fate{"slow": billing.Straggle}
		r.server.SetBatching(billing.Batching{Fate: func(e billing.Entry) billing.Fate { return fates[e.Task()] }})
		order := r.deferCalls(model, "slow", "quick")
		job := perform[api.ProviderJob](r, "wave", api.SendJobName, order)
		ends, _ := r.finish(order, perform[api.ProviderJob](r, "wave", api.CancelJobName, job))
		if !slices.Equal(ends, []api.CallEnd{api.CallUnanswered, api.CallAnswered}) {
			r.Errorf("the ends are %v", ends)
		}
	})
}

func TestAJobWhoseAnswerIsLostIsBoughtOnce(t *testing.T) {
	forEachAPI(t, func(r *waveRig, model string) {
		r.server.SetBatching(billing.Batching{Acknowledge: func(billing.Job) billing.Acknowledgement { return billing.Drop }})
		order := r.deferCalls(model, "a", "b")
		job, err := try[api.ProviderJob](r, "wave", api.SendJobName, order, 2)
		if err != nil {
			r.Fatal(err)
		}
		order.OnlyFind = true
		if found := perform[api.ProviderJob](r, "wave", api.SendJobName, order); found.Name != job.Name {
			r.Errorf("found %s, and made %s", found.Name, job.Name)
		}
		_, taken := r.finish(order, job)
		if len(r.server.Ledger()) != 2 || taken[1].Reply.Content != "re b" {
			r.Errorf("%d requests were sent, for %+v", len(r.server.Ledger()), taken)
		}
	})
}

func TestAJobThatWasTurnedAwayIsNotSearchedFor(t *testing.T) {
	forEachAPI(t, func(r *waveRig, model string) {
		order := r.deferCalls(model, "a")
		var requests atomic.Int32
		r.server.Intercept(func(w http.ResponseWriter, request *http.Request) bool {
			if request.Method == http.MethodGet {
				r.Errorf("it asked for %s", request.URL)
			}
			if requests.Add(1) > 2 {
				return false
			}
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		})
		if _, err := try[api.ProviderJob](r, "wave", api.SendJobName, order, 3); err != nil || len(r.server.Jobs()) != 1 {
			r.Errorf("made %+v: %v", r.server.Jobs(), err)
		}
	})
}

func TestAJobBeyondTheAccountsLimitsLeavesNothing(t *testing.T) {
	for name, rules := range map[string]billing.Batching{"tokens": {MostEnqueuedTokens: 1}, "bytes": {MostBytes: 100}} {
		t.Run(name, func(t *testing.T) {
			forEachAPI(t, func(r *waveRig, model string) {
				r.server.SetBatching(rules)
				job := perform[api.ProviderJob](r, "wave", api.SendJobName, r.deferCalls(model, "a", "b"))
				job = perform[api.ProviderJob](r, "wave", api.PollJobName, job)
				if job.Status != api.JobOverQuota || len(r.server.Files()) > 0 {
					r.Errorf("the job is %s, %s, and the provider keeps %+v", job.Status, job.Handle, r.server.Files())
				}
			})
		})
	}
}

func TestADeletedRunDoesNotHoldUpItsWave(t *testing.T) {
	r := newWaveRig(t)
	order := r.deferCalls("scripted", "a", "b")
	job := perform[api.ProviderJob](r, "wave", api.SendJobName, order)
	vault := r.activities.Conversations.Vault
	if err := vault.Delete(t.Context(), "row-0"); err != nil {
		t.Fatal(err)
	}
	r.activities.Conversations = &Conversations{Vault: vault}
	plan := perform[api.WavePlan](r, "wave", api.PlanWaveName, order.WaveCalls)
	if want := []api.CallOutcome{{Run: "row-0", Step: 3, End: api.CallNotDeferrable}}; !slices.Equal(plan.Outcomes, want) {
		t.Errorf("planned %+v", plan)
	}
	ends, _ := r.finish(order, job)
	if left, _ := vault.List(t.Context(), "row-0"); ends[1] != api.CallAnswered || len(left) > 0 {
		t.Errorf("the ends are %v, and the deleted run has %v", ends, left)
	}
}

func TestAWaveWaitsForAKeyAndAsTheProviderAsks(t *testing.T) {
	r := newWaveRig(t)
	order := r.deferCalls("openai:scripted", "a")
	job := perform[api.ProviderJob](r, "wave", api.SendJobName, order)
	job.Status = api.JobOpen
	wantRetry := func(err error, errorType string, leastDelay time.Duration) {
		t.Helper()
		retry, ok := errors.AsType[*temporal.ApplicationError](err)
		if !ok || retry.Type() != errorType || retry.NonRetryable() || retry.NextRetryDelay() < leastDelay {
			t.Errorf("got %v, want %s after %s", err, errorType, leastDelay)
		}
	}
	r.server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Retry-After", "40")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	})
	_, err := try[api.ProviderJob](r, "wave", api.PollJobName, job, 1)
	wantRetry(err, string(provider.RateLimited), 40*time.Second)

	r.activities.Provider = &provider.Client{}
	_, err = try[api.WavePlan](r, "wave", api.PlanWaveName, order.WaveCalls, 1)
	wantRetry(err, api.NoKeyType, 1)
	_, err = try[api.ProviderJob](r, "wave", api.SendJobName, order, 1)
	wantRetry(err, api.NoKeyType, 1)
	_, err = try[api.ProviderJob](r, "wave", api.PollJobName, job, 1)
	wantRetry(err, api.NoKeyType, 1)
}
