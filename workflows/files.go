package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/ordered"
	"github.com/durableclause/durableclause/journal"
)

// prepare does what a run needs once, before its first step.
func (r *run) prepare(ctx workflow.Context, program *engine.Program) error {
	if r.requiresSandbox {
		options := workflow.ActivityOptions{Summary: "look for a sandbox", StartToCloseTimeout: time.Minute, RetryPolicy: untilItWorks}
		worker, err := r.worker.askForTools(workflow.WithActivityOptions(ctx, options), activities.DescribeSandboxName)
		if err != nil {
			return err
		}
		if worker.Sandbox == "" {
			return errors.New("no permission to load this skill: it requires a sandbox, and the worker has none: " + worker.NoSandbox)
		}
	}
	r.Base = r.input.Workspace.Root
	r.Files.Workspace = r.input.Workspace.Root
	err := r.placeScripts(ctx, program)
	r.Base = r.Files.Workspace
	return err
}

// placeScripts puts the skill's scripts in the workspace, unless these very ones have been put there before.
func (r *run) placeScripts(ctx workflow.Context, program *engine.Program) error {
	scripts := map[string]string{}
	sum := program.ScriptsChecksum()
	if sum == r.Scripts {
		return nil
	}
	for _, name := range program.Scripts() {
		scripts[name] = r.input.Skill.Files[name]
	}
	r.Scripts = sum
	placing := workflow.ExecuteLocalActivity(local(ctx, "place the scripts"), activities.PlaceScriptsName, r.Files.Workspace, scripts, workflow.Now(ctx))
	return plainError(placing.Get(ctx, &r.Files.Workspace))
}

// plainError removes Temporal's wrapping from an activity's failure.
func plainError(err error) error {
	if err == nil || temporal.IsCanceledError(err) {
		return err
	}
	return errors.New(faultOf(err).Message)
}

func (r *run) useFile(ctx workflow.Context, step *openStep) (effect.Result, error) {
	var (
		using   workflow.Future
		outcome activities.FileOutcome
	)
	if ask, ctx := step.ask, local(ctx, markdownText(step.ask.Summary)); ask.File.Op == effect.MergeFiles {
		using = workflow.ExecuteLocalActivity(ctx, activities.MergeFilesName, activities.MergeInput{Step: r.localHeading(ctx, step), Base: step.files, Branches: ask.Merged})
	} else {
		using = workflow.ExecuteLocalActivity(ctx, activities.UseFileName, activities.FileInput{Step: r.localHeading(ctx, step), Call: *ask.File, Files: step.files, Now: workflow.Now(ctx)})
	}
	if err := using.Get(ctx, &outcome); err != nil {
		return effect.Result{}, plainError(err)
	}
	step.expect(outcome.Echo)
	step.files = outcome.Files
	return outcome.Result, nil
}

// TakeFiles notes the files after a step.
func (c *Checkpoint) TakeFiles(entry journal.Entry) {
	switch parent, _, _ := effect.SplitBranch(entry.Branch); {
	case entry.Branch == "":
		c.Files = entry.Files
		c.Unmerged = nil
	case parent != "":
	case entry.Files == c.Files:
		delete(c.Unmerged, entry.Branch)
	case c.Unmerged == nil:
		c.Unmerged = map[string]journal.Files{entry.Branch: entry.Files}
	default:
		c.Unmerged[entry.Branch] = entry.Files
	}
}

// keepUnmerged saves the changes of a fan-out that the run has ended in. If they clash or are lost, the files stay as they were.
func (r *run) keepUnmerged(ctx workflow.Context) {
	in := activities.MergeInput{Base: r.Files}
	for _, branch := range ordered.Keys(r.Unmerged) {
		in.Branches = append(in.Branches, activities.BranchFiles{Branch: branch, Files: r.Unmerged[branch]})
	}
	var outcome activities.FileOutcome
	if in.Branches != nil && workflow.ExecuteLocalActivity(local(ctx, effect.MergeSummary), activities.MergeFilesName, in).Get(ctx, &outcome) == nil {
		r.Files = outcome.Files
	}
}

// onlyCompletedReturnsFiles is the change after which a run that fails or is cancelled leaves its folder alone.
const onlyCompletedReturnsFiles = "only-completed-returns-files"

// returnFiles offers a completed run's changes to the submitter's folder, and notes what is left out.
// If that fails, dcctl tries again.
func (r *run) returnFiles(ctx workflow.Context, isCompleted bool) {
	if r.input.Workspace.Ticket == "" || r.Files.Workspace == r.Base {
		return
	}
	id := workflow.GetInfo(ctx).WorkflowExecution.ID
	if !isCompleted && workflow.GetVersion(ctx, onlyCompletedReturnsFiles, workflow.DefaultVersion, 1) == 1 {
		r.state.SetLeftOut(activities.LeftOutOfIncomplete(id), false)
		return
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary: "bring the files back", StartToCloseTimeout: time.Hour, HeartbeatTimeout: heartbeatTimeout,
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 3},
	})
	in := activities.ReturnInput{Ticket: r.input.Workspace.Ticket, Base: r.Base, Final: r.Files.Workspace}
	var outcome activities.ReturnOutcome
	if err := workflow.ExecuteActivity(ctx, activities.ReturnFilesName, in).Get(ctx, &outcome); err != nil {
		reason := "its changes did not all reach its folder: " + effect.Headline(faultOf(err).Message)
		outcome.LeftOut = &LeftOut{Reason: reason, Fetch: activities.FetchCommand(id)}
	}
	r.state.SetLeftOut(outcome.LeftOut, isCompleted)
}

// SetLeftOut sets LeftOut, which may be nil, and Conflicts with it.
func (s *State) SetLeftOut(leftOut *LeftOut, isCompleted bool) {
	s.LeftOut = leftOut
	s.Conflicts = 0
	if leftOut != nil && isCompleted {
		s.Conflicts = max(leftOut.Count, 1)
	}
}
