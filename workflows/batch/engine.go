package batch

import (
	"cmp"
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/workflows/internal/execute"
)

// settingsWithEngine returns the batch's settings, with the version of the engine that its runs get.
func settingsWithEngine(ctx workflow.Context, input api.BatchInput) api.BatchSettings {
	info := workflow.GetInfo(ctx)
	_, isRetried := info.Memo.GetFields()[api.FirstHistoryMemo]
	if isRetried || info.ContinuedExecutionRunID != "" || input.Progress.Fork != nil {
		return input.BatchSettings
	}
	return input.WithEngine(execute.EngineAtStart(ctx, input.Run.Skill.Version()))
}

// stopIfEngineIsUnknown fails only the workflow task, so the batch waits unharmed for a worker that has its version.
func (b *batch) stopIfEngineIsUnknown() {
	if err := cmp.Or(b.Run.Skill.Version().Check(), b.Then.Skill.Version().Check()); err != nil {
		panic(fmt.Errorf("this worker cannot continue the batch, which waits for a newer one: %w", err))
	}
}
