package run

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/internal/ordered"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// files holds the roots of the run's files, and does the steps on them.
type files struct {
	api.RunFiles
	events *eventLog
	// submitted is the workspace that the run was given.
	submitted api.Workspace
}

// start makes the workspace of a first history.
func (f *files) start(ctx workflow.Context, program *engine.Program) error {
	f.Base = f.submitted.Root
	f.Files.Workspace = f.submitted.Root
	err := f.placeScripts(ctx, program)
	f.Base = f.Files.Workspace
	return err
}

// placeScripts puts the skill's scripts in the workspace, unless these very ones have been put there before.
func (f *files) placeScripts(ctx workflow.Context, program *engine.Program) error {
	sum := program.ScriptsChecksum()
	if sum == f.Scripts {
		return nil
	}
	f.Scripts = sum
	placing := workflow.ExecuteLocalActivity(execute.Local(ctx, "place the scripts"), api.PlaceScriptsName, f.Files.Workspace, api.ScriptsOf(program), workflow.Now(ctx))
	return execute.PlainError(placing.Get(ctx, &f.Files.Workspace))
}

// use does a file step.
func (f *files) use(ctx workflow.Context, s *step) (effect.Result, error) {
	ctx = execute.Local(ctx, api.MarkdownText(s.spec.Summary))
	common := s.activityInput(f.events.takeForLocal(ctx))
	var using workflow.Future
	if s.spec.File.Op == effect.MergeFiles {
		in := api.MergeInput{Step: common, Base: s.files, Branches: s.spec.Merged}
		using = workflow.ExecuteLocalActivity(ctx, api.MergeFilesName, in)
	} else {
		in := api.FileInput{Step: common, Call: *s.spec.File, Files: s.files, Now: workflow.Now(ctx)}
		using = workflow.ExecuteLocalActivity(ctx, api.UseFileName, in)
	}
	var outcome api.FileOutcome
	if err := using.Get(ctx, &outcome); err != nil {
		return effect.Result{}, execute.PlainError(err)
	}
	s.expect(outcome.StepOutcome)
	s.files = outcome.Files
	return outcome.Result, nil
}

// keepUnmerged saves the changes of a fan-out that the run has ended in. If they clash or are lost, the files stay as they were.
func (f *files) keepUnmerged(ctx workflow.Context) {
	if len(f.Unmerged) == 0 {
		return
	}
	in := api.MergeInput{Base: f.Files}
	for _, branch := range ordered.Keys(f.Unmerged) {
		in.Branches = append(in.Branches, api.BranchFiles{Branch: branch, Files: f.Unmerged[branch]})
	}
	var outcome api.FileOutcome
	err := workflow.ExecuteLocalActivity(execute.Local(ctx, effect.MergeSummary), api.MergeFilesName, in).Get(ctx, &outcome)
	if err == nil {
		f.Files = outcome.Files
	}
}

// returnToFolder offers a completed run's changes to the submitter's folder, and returns what is left out. If that fails, dcctl tries again.
func (f *files) returnToFolder(ctx workflow.Context, isCompleted bool) *api.LeftOut {
	if f.submitted.Ticket == "" || f.Files.Workspace == f.Base {
		return nil
	}
	id := workflow.GetInfo(ctx).WorkflowExecution.ID
	if !isCompleted && execute.HasChange(ctx, "only-completed-returns-files") {
		return api.LeftOutOfIncomplete(id)
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:             "bring the files back",
		StartToCloseTimeout: time.Hour,
		HeartbeatTimeout:    execute.QuickHeartbeat,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: 3},
	})
	in := api.ReturnInput{Ticket: f.submitted.Ticket, Base: f.Base, Final: f.Files.Workspace}
	var outcome api.ReturnOutcome
	if err := workflow.ExecuteActivity(ctx, api.ReturnFilesName, in).Get(ctx, &outcome); err != nil {
		reason := "its changes did not all reach its folder: " + effect.Headline(execute.FaultOf(err).Message)
		return &api.LeftOut{Reason: reason, Fetch: api.FetchCommand(id)}
	}
	return outcome.LeftOut
}
