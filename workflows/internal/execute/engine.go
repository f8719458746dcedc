package execute

import (
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/engine/version"
)

// EngineAtStart returns the version of the engine for a run or batch that starts afresh with a skill of the given one.
//
// An older version in an input means that the history is from an earlier release, or only that its input is: written by
// an older client, or by hand. The history tells which. A current client's input adds no event to it.
func EngineAtStart(ctx workflow.Context, given version.Number) version.Number {
	if given >= version.Current {
		return given
	}
	recorded := workflow.GetVersion(ctx, "engine", workflow.DefaultVersion, workflow.Version(version.Current))
	return max(given, version.Number(recorded))
}
