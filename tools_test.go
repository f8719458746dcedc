package durableclause_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/durableclause/durableclause"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/tool"
	"github.com/durableclause/durableclause/worker"
)

type order struct {
	Item  string `json:"item"`
	Count int    `json:"count,omitempty"`
}

func echo(name string, options tool.Options) tool.Tool {
	return tool.New(name, "Echo an order.", func(_ context.Context, args order) (order, error) { return args, nil }, options)
}

func (p *program) work(tools ...tool.Tool) *worker.Worker {
	p.Helper()
	options := p.config.Worker
	options.GoTools = tools
	w, err := worker.Start(p.ctx, p.client, options)
	p.must(err)
	p.Cleanup(w.Stop)
	return w
}

// deciding answers each approval, and collects what it was shown.
func deciding(approved bool, shown chan<- string) followOptions {
	return followOptions{OnApproval: func(_ context.Context, request durableclause.Request) (durableclause.Decision, error) {
		shown <- request.Command
		return durableclause.Decision{Approved: approved, By: "test"}, nil
	}}
}

func TestGoToolsAreRetriedAsTheySay(t *testing.T) {
	p, keys := newProgram(t, true), make(chan string, 10)
	quick := tool.RetryPolicy{Attempts: 2, FirstDelay: time.Millisecond}
	var slowCalls atomic.Int32
	p.work(
		tool.New("flaky", "", func(ctx context.Context, _ struct{}) (int, error) {
			keys <- tool.IdempotencyKey(ctx)
			if tool.CallOf(ctx).Attempt == 1 {
				return 0, errors.New("not yet")
			}
			return tool.CallOf(ctx).Attempt, nil
		}, tool.Options{Retry: quick}),
		tool.New("slow", "", func(ctx context.Context, _ struct{}) (int, error) {
			slowCalls.Add(1)
			<-ctx.Done()
			return 0, ctx.Err()
		}, tool.Options{Retry: quick, Timeout: time.Millisecond}),
		tool.New("broken", "", func(context.Context, struct{}) (int, error) { return 0, tool.Throw(errors.New("bad key")) }, tool.Options{}),
		echo("order", tool.Options{}))
	p.answers(p.submit(`
		thrown(Tool, Why) :- catch(exec(Tool, _), error(tool_error(_, Why), _), true).
		agent_main :-
		    exec(flaky, Attempt), exec(flaky, _), thrown(slow, Late), thrown(broken, Broken),
		    \+ exec(order(3), _), \+ exec(order(count: 3), _), exec(order("tea", count: 3), Order), get_dict(count, Order, Count),
		    answer("{Attempt}; {Late}; {Broken}; {Count}").`, runOptions{}), followOptions{}, "2; it took longer than its 1ms; bad key; 3")
	first, again, other := <-keys, <-keys, <-keys
	equal(p, "a retry has the key, and another call has not", first != "" && first == again && first != other, true)
	equal(p, "attempts at the slow tool", slowCalls.Load(), 2)
}

func TestCancellingARunEndsItsToolsContext(t *testing.T) {
	p := newProgram(t, true)
	started := make(chan struct{})
	ended := make(chan struct{})
	p.work(tool.New("wait", "", func(ctx context.Context, _ struct{}) (int, error) {
		close(started)
		<-ctx.Done()
		close(ended)
		return 0, ctx.Err()
	}, tool.Options{Timeout: time.Hour}))
	run := p.submit(`agent_main :- exec(wait, _).`, runOptions{})
	<-started
	p.must(run.Cancel(p.ctx))
	equal(p, "the status", must(run.Wait(p.ctx)).Status, event.Cancelled)
	<-ended
}

const tryOrder = `agent_main :- ( exec(order("tea"), _) -> answer(ran) ; answer(refused) ).`

func TestApprovalsAndThePolicy(t *testing.T) {
	p, shown := newProgram(t, true), make(chan string, 10)
	p.config.Worker.Tools.Deny = []string{"secret"}
	w := p.work(echo("order", tool.Options{NeedsApproval: true}), echo("secret", tool.Options{}))
	allowed := runOptions{Allow: []string{"order"}}
	p.answers(p.submit(tryOrder, runOptions{}), deciding(true, shown), "ran")
	equal(p, "what was shown", <-shown, `order {"item":"tea"}`)
	p.answers(p.submit(tryOrder, runOptions{}), deciding(false, shown), "refused")
	p.answers(p.submit(tryOrder, allowed), deciding(false, shown), "ran")
	p.answers(p.submit(tryOrder, runOptions{Deny: []string{"order"}}), deciding(true, shown), "refused")

	p.says(w.SetToolPolicy(worker.ToolPolicy{Deny: []string{"odrer"}}), "matches no tool")
	p.must(w.SetToolPolicy(worker.ToolPolicy{AlwaysAsk: []string{"order"}}))
	p.answers(p.submit(tryOrder, allowed), deciding(false, shown), "refused")
	p.must(w.SetToolPolicy(worker.ToolPolicy{Only: []string{"secret"}}))
	policy, isSet := w.ToolPolicy()
	equal(p, "the policy", isSet && slices.Equal(policy.Only, []string{"secret"}), true)
	p.answers(p.submit(tryOrder, allowed), followOptions{}, "refused")
	w.ClearToolPolicy()
	_, isSet = w.ToolPolicy()
	equal(p, "a policy is set", isSet, false)
	p.answers(p.submit(tryOrder, allowed), followOptions{}, "ran")
	equal(p, "the access to each tool", w.Tools()[0].Access+" "+w.Tools()[1].Access, "asks denied")
	equal(p, "the client's list has the schema", strings.Contains(string(p.listed("order").Schema), `"required":["item"]`), true)
}

func (p *program) listed(name string) durableclause.ToolDescription {
	tools := must(p.client.Tools(p.ctx)).Tools
	return tools[slices.IndexFunc(tools, func(t durableclause.ToolDescription) bool { return t.Name == name })]
}

func TestCheckSkillKnowsGoTools(t *testing.T) {
	skill := durableclause.Source(`agent_main :- exec(order(thing: "tea"), _).`)
	if problems := durableclause.CheckSkill(skill).Problems; !problems.HasErrors() {
		t.Errorf("without the tool: %v", problems)
	}
	if problems := durableclause.CheckSkill(skill, echo("order", tool.Options{})).Problems; problems.HasErrors() || !strings.Contains(problems.Error(), "no parameter thing") {
		t.Errorf("with the tool: %v", problems)
	}
}

func TestToolsAreServedToTheStacksWorker(t *testing.T) {
	p, shown := newProgram(t, false), make(chan string, 10)
	stock := echo("stock", tool.Options{})
	refund := echo("refund", tool.Options{})
	options := p.config.Worker
	options.GoTools = []tool.Tool{stock}
	_, err := worker.Start(p.ctx, p.client, options)
	p.says(err, "use ServeTools")
	_, err = worker.ServeTools(p.ctx, p.client, echo("bash", tool.Options{}))
	p.says(err, "a built-in tool has that name")

	run := p.submit(`agent_main :- exec(stock("tea", 2), R), get_dict(count, R, N), exec(refund("tea"), _), answer(N).`, runOptions{Allow: []string{"refund"}})
	for !strings.Contains(must(run.Trouble(p.ctx)), "the program that serves the tool stock") {
		time.Sleep(20 * time.Millisecond)
	}
	serving, err := worker.ServeTools(p.ctx, p.client, stock, refund)
	p.must(err)
	defer serving.Stop()
	p.answers(run, deciding(true, shown), "2")
	equal(p, "the approvals that the stack's rules insisted on", len(shown), 1)
	listed := p.listed("refund")
	equal(p, "the listed tool", listed.Access+" "+strings.Join(listed.Parameters, " "), "asks item count")
}

func TestAServedCallIsJudgedBeforeEachStart(t *testing.T) {
	p := newProgram(t, true)
	p.config.Worker.Tools.Served = []string{"order"}
	w, calls := p.work(), atomic.Int32{}
	deny := worker.ToolPolicy{Deny: []string{"order"}}
	run := p.submit(tryOrder, runOptions{})
	for len(must(run.AwaitedTools(p.ctx))) == 0 {
		time.Sleep(20 * time.Millisecond)
	}
	// Listing the tools waits for the program as long as a referral lasts.
	result, err := p.client.StartPlan(p.ctx, "Order tea.", durableclause.CompileOptions{})
	p.must(err)
	params := must(result.Input(p.ctx)).Params
	equal(p, "the tool is missing from a plan", !strings.Contains(string(params["tools"]), `"order"`) && strings.Contains(string(params["trouble"]), "serves order"), true)
	p.must(w.SetToolPolicy(deny))
	serving := must(worker.ServeTools(p.ctx, p.client, tool.New("order", "", func(context.Context, order) (int, error) {
		calls.Add(1)
		return 0, errors.Join(errors.New("busy"), w.SetToolPolicy(deny))
	}, tool.Options{})))
	defer serving.Stop()
	p.answers(run, followOptions{}, "refused")
	equal(p, "calls after the wait", calls.Load(), 0)
	w.ClearToolPolicy()
	p.answers(p.submit(tryOrder, runOptions{}), followOptions{}, "refused")
	equal(p, "calls before the retry was refused", calls.Load(), 1)
}

func TestApprovedAttemptsAreBoundedAndARetryKeepsTheirKey(t *testing.T) {
	p := newProgram(t, true)
	calls := make(chan tool.Call, 10)
	prompts := make(chan string, 10)
	p.work(tool.New("order", "", func(ctx context.Context, _ order) (int, error) {
		calls <- tool.CallOf(ctx)
		return 0, errors.New("busy")
	}, tool.Options{NeedsApproval: true, Retry: tool.RetryPolicy{Attempts: 2}}))
	keyOf := func(run *durableclause.Run) string {
		_, err := run.Follow(p.ctx, followOptions{OnApproval: func(_ context.Context, request durableclause.Request) (durableclause.Decision, error) {
			prompts <- request.Prompt
			return durableclause.Decision{Approved: true}, nil
		}})
		p.says(err, "busy")
		first, second := <-calls, <-calls
		equal(p, "the second attempt", second, tool.Call{Run: run.ID, Attempt: 2, IdempotencyKey: first.IdempotencyKey})
		equal(p, "the prompts", <-prompts+<-prompts, "This was approved and started before, but ended with an error: busy. Approving calls it again; nothing that it did has been undone.")
		return first.IdempotencyKey
	}
	run := p.submit(tryOrder, runOptions{})
	key, input := keyOf(run), must(run.Input(p.ctx))
	retry := must(run.Retry(p.ctx, "", input))
	equal(p, "a retry's key", keyOf(retry), key)
	equal(p, "the key of its retry", keyOf(must(retry.Retry(p.ctx, "", input))), key)
	equal(p, "a fork has the key", keyOf(must(run.Fork(p.ctx, "", input, 0))) == key, false)
}

func TestCompileTakesTheDefaults(t *testing.T) {
	p := newProgram(t, true)
	defaults := &p.config.Client.Defaults
	defaults.MaxTokens = 77
	defaults.Budget.Calls = 2
	defaults.Deny = []string{"url_fetch"}
	p.work()
	input := must(must(p.dial().StartCompile(p.ctx, "Greet.", durableclause.CompileOptions{})).Input(p.ctx))
	equal(p, "the limits", [2]int{input.Model.MaxTokens, input.Budget.Calls}, [2]int{77, 2})
	equal(p, "a denied tool is offered", strings.Contains(string(input.Params["tools"]), "url_fetch"), false)
}

func TestAnExtraToolStandsInForOneWhoseProgramIsDown(t *testing.T) {
	p := newProgram(t, true)
	p.config.Worker.Tools.Served = []string{"order"}
	p.work()
	options := durableclause.CompileOptions{Tools: []durableclause.ExtraTool{{Name: "order", Parameters: []string{"item"}}}}
	params := must(must(p.client.StartCompile(p.ctx, "Order tea.", options)).Input(p.ctx)).Params
	equal(p, "it is offered as described", strings.Contains(string(params["tools"]), `{"name":"order","parameters":["item"]}`), true)
	equal(p, "what is said to be missing", string(params["trouble"]), `""`)
}
