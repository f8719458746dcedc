package run

import (
	"slices"
	"strings"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/testkit/workflowtest"
)

const servedTool = `agent_main :- catch((exec(weather("Bergen"), _), answer(ran)), error(tool_error(_, Why), _), answer(Why)).`

// loseFirstStart has the worker die in the first approved call, and then say what it has of that.
func (w *world) loseFirstStart(collected api.Collected) {
	w.onTool(func(in api.RunToolInput) (api.ToolOutcome, error) {
		if in.Approved != nil && w.approvedStarts() == 1 {
			return api.ToolOutcome{}, temporal.NewHeartbeatTimeoutError()
		}
		if collected.Outcome != nil {
			collected.Outcome.StepOutcome = in.Outcome()
		}
		return runIfApproved(in)
	})
	workflowtest.Script(w.Env, api.CollectCallName, workflowtest.Step[api.Collected]{Out: collected})
}

func TestAnApprovedCallThatIsCutOffNeedsAnotherApproval(t *testing.T) {
	w := newWorld(t, oneCommand)
	w.loseFirstStart(api.Collected{})
	w.approveAt(time.Minute, "req-1")
	w.approveAt(2*time.Minute, "req-1")
	w.wantPendingAt(3*time.Minute, "req-2")
	w.approveAt(time.Hour, "req-2")
	w.wantAnswer("ran")

	if prompt := w.eventsOf(event.ApprovalRequired)[1].Prompt; !strings.HasPrefix(prompt, "This was approved and started before, but was cut off") {
		t.Errorf("the second request says %q", prompt)
	}
	calls := w.toolCalls()
	collected := workflowtest.Inputs[api.CallID](w.Env, api.CollectCallName)
	if len(calls) != 3 || calls[2].ID() == calls[1].ID() || !slices.Equal(collected, []api.CallID{calls[1].ID()}) {
		t.Errorf("%+v was collected of the calls %+v", collected, calls)
	}
}

func TestEachRequestOfACallHasTheWholeTimeout(t *testing.T) {
	w := newWorld(t, oneCommand)
	w.input.ApprovalTimeoutSeconds = 100
	w.loseFirstStart(api.Collected{})
	w.approveAt(90*time.Second, "req-1")
	w.approveAt(180*time.Second, "req-2")
	w.wantAnswer("ran")
}

func TestALostResultIsCollectedWithoutAnotherStart(t *testing.T) {
	w := newWorld(t, oneCommand)
	stored, _ := runAtOnce(api.RunToolInput{Workspace: "changed"})
	w.loseFirstStart(api.Collected{Outcome: &stored})
	w.approveAt(time.Minute, "req-1")
	if state := w.wantAnswer("ran"); w.approvedStarts() != 1 || state.Workspace.Root != "changed" {
		t.Errorf("%d starts left the files %q", w.approvedStarts(), state.Workspace.Root)
	}
}

func TestAnApprovalHoldsIfItsCallNeverBegan(t *testing.T) {
	w := newWorld(t, oneCommand)
	w.loseFirstStart(api.Collected{NotStarted: true})
	w.approveAt(time.Minute, "req-1")
	state := w.wantAnswer("ran")
	if calls := w.toolCalls(); len(state.Settled) != 1 || calls[2].ID() == calls[1].ID() {
		t.Errorf("%d requests, for the calls %+v", len(state.Settled), calls)
	}
}

func TestAnOlderHistoryAsksAgainWithoutCollecting(t *testing.T) {
	w := newWorld(t, oneCommand)
	w.Predates = []string{"collect-calls"}
	w.loseFirstStart(api.Collected{NotStarted: true})
	w.approveAt(time.Minute, "req-1")
	w.approveAt(time.Hour, "req-2")
	w.wantAnswer("ran")
	if len(w.Commands(api.CollectCallName)) > 0 {
		t.Error("the history has a command that its build did not make")
	}
}

// refer has the worker pass each call on, and the program fail with these errors before it answers.
func (w *world) refer(failures ...error) {
	w.onTool(func(in api.RunToolInput) (api.ToolOutcome, error) {
		if in.Referral == nil {
			return api.ToolOutcome{Referral: &api.Referral{}}, nil
		}
		if len(failures) == 0 {
			return runAtOnce(in)
		}
		err := failures[0]
		failures = failures[1:]
		return api.ToolOutcome{}, err
	})
}

func TestEachStartInAProgramPassesTheWorkersRules(t *testing.T) {
	w := newWorld(t, servedTool)
	w.refer(temporal.NewTimeoutError(enums.TIMEOUT_TYPE_SCHEDULE_TO_START, nil), errorOfType(api.ToolErrorType))
	w.Accept(api.ListToolsName)
	w.wantAnswer("ran")

	const program = "dml/tools/weather"
	var queues []string
	for _, command := range w.Commands(api.RunToolName) {
		options := command.Activity
		queues = append(queues, options.TaskQueue)
		if options.TaskQueue == program && (options.RetryPolicy.MaximumAttempts != 1 || options.ScheduleToStartTimeout != referralLife) {
			t.Errorf("a referral has the options %+v", options)
		}
	}
	if want := slices.Repeat([]string{workflowtest.TaskQueue, program}, 3); !slices.Equal(queues, want) {
		t.Errorf("the calls went to %q", queues)
	}
	if waits := w.Commands(api.ListToolsName); len(waits) != 1 || waits[0].Activity.TaskQueue != program {
		t.Errorf("the waits for the program are %+v", waits)
	}
	if times := w.timesOf(api.RunToolName); times[4]-times[3] != 2*time.Second {
		t.Errorf("no second passed after the program's error: %v", times)
	}
}

func TestAProgramThatKeepsFailingThrows(t *testing.T) {
	w := newWorld(t, servedTool)
	w.refer(slices.Repeat([]error{errorOfType(api.ToolErrorType)}, api.ToolAttempts)...)
	w.wantAnswer("it broke")
}

func TestALostBlobEndsTheRunPastAnyCatch(t *testing.T) {
	w := newWorld(t, servedTool)
	w.onTool(func(api.RunToolInput) (api.ToolOutcome, error) { return api.ToolOutcome{}, errorOfType(api.LostType) })
	if state := w.wantFailure("it broke"); state.FailedByItself || len(w.entries) > 0 {
		t.Errorf("with the entries %+v: %+v", w.entries, state)
	}
}

func TestCallsThatOverlapHaveWorkingCopiesOfTheirOwn(t *testing.T) {
	w := newWorld(t, `agent_main :- pmap(sh, ["a", "b"], _), sh("c", R), answer(R).`)
	w.onTool(runAtOnce)
	w.wantAnswer("ran")
	calls := w.toolCalls()
	if copies := []int{calls[0].Copy, calls[1].Copy, calls[2].Copy}; !slices.Equal(copies, []int{0, 1, 0}) {
		t.Errorf("the copies are %v", copies)
	}
	if calls[0].IdempotencyKey == calls[1].IdempotencyKey {
		t.Error("two calls have one key")
	}
}

func TestASkillThatRequiresASandboxRunsOnlyWithOne(t *testing.T) {
	start := func(catalogue api.Catalogue) *world {
		w := newWorld(t, ":- require_sandbox.\n"+oneCommand)
		w.onTool(runAtOnce)
		workflowtest.Script(w.Env, api.DescribeSandboxName, workflowtest.Step[api.Catalogue]{Out: catalogue})
		return w
	}
	start(api.Catalogue{NoSandbox: "too old"}).wantFailure("no permission to load this skill: it requires a sandbox, and the worker has none: too old")
	w := start(api.Catalogue{Sandbox: "landlock"})
	w.wantAnswer("ran")
	if !w.toolCalls()[0].RequiresSandbox {
		t.Error("another worker could run the command without one")
	}
}
