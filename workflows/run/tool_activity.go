package run

import (
	"errors"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/api/hosttool"
	"github.com/durableclause/durableclause/workflows/internal/execute"
	"github.com/durableclause/durableclause/workflows/toolcall"
)

// referralLife is how long a worker's permission holds for a call that another program serves.
const referralLife = 5 * time.Second

// checkSandbox returns an error if the skill requires a sandbox, and the worker has none.
func (c *toolCaller) checkSandbox(ctx workflow.Context) error {
	if !c.requiresSandbox {
		return nil
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             "look for a sandbox",
		StartToCloseTimeout: time.Minute,
		RetryPolicy:         execute.UntilItWorks(),
	})
	catalogue, err := c.worker.askForTools(ctx, api.DescribeSandboxName)
	if err == nil && catalogue.Sandbox == "" {
		return errors.New("no permission to load this skill: it requires a sandbox, and the worker has none: " + catalogue.NoSandbox)
	}
	return err
}

// attempt gives the call to a worker, and then to the program that the worker refers it to, if any.
func (c *toolCaller) attempt(ctx workflow.Context, s *step, isLikelyToAsk bool) toolcall.Attempt {
	summary := s.label
	if isLikelyToAsk && s.Proposal == nil {
		summary = checkingLabel(s.spec.Tool.Name, s.label)
	}
	outcome, err := c.runActivity(ctx, s, summary, nil)
	isReferred := err == nil && outcome.Referral != nil
	if isReferred {
		outcome, err = c.runActivity(ctx, s, "in the program that serves it: "+s.label, outcome.Referral)
	}
	return toolcall.Attempt{Outcome: outcome, Err: err, WasReferred: isReferred, Cancelled: ctx.Err()}
}

// checkingLabel leaves out a command that is about to await approval, since the UI would cut it to fit.
func checkingLabel(tool, label string) string {
	if _, isBuiltIn := hosttool.Find(tool); isBuiltIn {
		return "check, not run: " + tool
	}
	return "unless it needs approval: " + label
}

// tryLocally makes a new call that needs only the blob store in a local activity. It returns nil if the call needs an ordinary one.
func (c *toolCaller) tryLocally(ctx workflow.Context, s *step) *api.ToolOutcome {
	isNew := s.Request == nil && !s.waitsForServer() && s.Proposal == nil
	if !isNew || !hosttool.NeedsOnlyBlobs(s.spec.Tool.Name, s.spec.Document != "") || !execute.HasChange(ctx, "local-tools") {
		return nil
	}
	in := c.inputOf(ctx, s, c.events.takeForLocal(ctx))
	var outcome *api.ToolOutcome
	err := workflow.ExecuteLocalActivity(execute.LocalOnce(ctx, api.MarkdownText(s.label)), api.TryToolLocallyName, in).Get(ctx, &outcome)
	if err != nil || outcome == nil {
		return nil
	}
	s.expect(outcome.StepOutcome)
	c.steps.localCalls++
	return outcome
}

func (c *toolCaller) inputOf(ctx workflow.Context, s *step, events api.PendingEvents) api.RunToolInput {
	in := api.RunToolInput{
		Step:            s.activityInput(events),
		Call:            *s.spec.Tool,
		Document:        s.spec.Document,
		Earlier:         s.spec.Earlier,
		Policy:          c.policy,
		RequiresSandbox: c.requiresSandbox,
		Workspace:       s.files.Workspace,
		IdempotencyKey:  api.IdempotencyKey(c.lineage, s.Branch, s.spec.Index, s.spec.Fingerprint),
	}
	if c.checksAddresses {
		in.Address = s.spec.Address
	}
	in.Traceparent = c.spans.traceparent(ctx, s.spanKey())
	return in
}

func (c *toolCaller) runActivity(ctx workflow.Context, s *step, summary string, referral *api.Referral) (outcome api.ToolOutcome, err error) {
	in := c.inputOf(ctx, s, c.events.takePending())
	in.Referral = referral
	in.Copy = c.takeCopy()
	defer func() { c.copiesInUse[in.Copy] = false }()
	attempts := toolcall.Prepare(&in, s.ToolCallState)

	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             api.MarkdownText(summary),
		StartToCloseTimeout: hosttool.LongestCommand + time.Hour,
		HeartbeatTimeout:    c.worker.HeartbeatTimeout,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: attempts, MaximumInterval: execute.AfterWorkerDeath},
		// A run counts as cancelled only once its command is dead.
		WaitForCancellation: true,
	})
	start := func(ctx workflow.Context, failed int) workflow.Future {
		sent := in
		sent.EarlierAttempts += failed
		return workflow.ExecuteActivity(ctx, api.RunToolName, sent)
	}
	var running workflow.Future
	if referral == nil {
		running, _ = execute.AsRole(ctx, c.worker.Roles, api.ToolsRole, start)
	} else {
		program := workflow.WithTaskQueue(ctx, toolQueue(ctx, in.Call.Name))
		running = start(workflow.WithScheduleToStartTimeout(program, referralLife), 0)
	}
	err = running.Get(ctx, &outcome)
	if in.StartsOnce() && isResultLost(err) && ctx.Err() == nil {
		outcome, err = c.collect(ctx, s, in.ID(), err)
	}
	if err == nil && outcome.Wait == nil {
		s.expect(outcome.StepOutcome)
	}
	return outcome, err
}

// takeCopy returns the number of a working copy that no other call has. Thousands of branches share a few that way.
func (c *toolCaller) takeCopy() int {
	number := slices.Index(c.copiesInUse, false)
	if number < 0 {
		number = len(c.copiesInUse)
		c.copiesInUse = append(c.copiesInUse, false)
	}
	c.copiesInUse[number] = true
	return number
}

// isResultLost reports whether an attempt's error leaves open how its call went.
func isResultLost(err error) bool {
	return temporal.IsTimeoutError(err) && !execute.NeverStarted(err) || execute.IsBlobOutage(err)
}

// collect waits for a call that Temporal must not retry, and whose attempt ended in the error lost.
// Its worker may still have it, or have stored its result. If not, the error stands.
func (c *toolCaller) collect(ctx workflow.Context, s *step, id api.CallID, lost error) (api.ToolOutcome, error) {
	if !execute.HasChange(ctx, "collect-calls") {
		return api.ToolOutcome{}, lost
	}
	options := workflow.GetActivityOptions(ctx)
	options.Summary = api.MarkdownText("wait for the result of: " + s.label)
	options.RetryPolicy = &temporal.RetryPolicy{MaximumInterval: execute.AfterWorkerDeath}
	start := func(ctx workflow.Context, _ int) workflow.Future {
		return workflow.ExecuteActivity(ctx, api.CollectCallName, id)
	}
	collecting, _ := execute.AsRole(workflow.WithActivityOptions(ctx, options), c.worker.Roles, api.ToolsRole, start)
	var collected api.Collected
	switch err := collecting.Get(ctx, &collected); {
	case err != nil:
		return api.ToolOutcome{}, err
	case collected.Outcome != nil:
		return *collected.Outcome, nil
	case collected.NotStarted:
		return api.ToolOutcome{}, toolcall.ErrNotStarted
	}
	return api.ToolOutcome{}, lost
}

// awaitServer waits, holding no worker, for a host or a service. In a later history it waits for what is left.
func (c *toolCaller) awaitServer(ctx workflow.Context, s *step, delay time.Duration, summary string) error {
	c.steps.hasCallWaited = true
	if err := c.steps.parkCall(ctx, s, s.startTimer(ctx, delay, api.MarkdownText(summary))); err != nil {
		return err
	}
	s.Until = time.Time{}
	return c.batch.regainSlot(ctx)
}

// toolQueue returns the task queue of the program that serves a tool.
func toolQueue(ctx workflow.Context, tool string) string {
	return api.ToolQueue(workflow.GetInfo(ctx).TaskQueueName, tool)
}

// awaitProgram waits for a tool's program to answer a harmless question, so that a wait of any length is one activity.
func awaitProgram(ctx workflow.Context, s *step) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:           toolQueue(ctx, s.spec.Tool.Name),
		Summary:             api.MarkdownText("wait for the program that serves it: " + s.label),
		StartToCloseTimeout: execute.QuickHeartbeat,
		RetryPolicy:         execute.UntilItWorks(),
	})
	return workflow.ExecuteActivity(ctx, api.ListToolsName).Get(ctx, nil)
}
