package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/durableclause/durableclause/activities"
)

// hasLongMessages reports whether a turn's new messages are stored before its call.
// That shows in the history, so it must not depend on the engine's wording, which a later build may change.
func hasLongMessages(ctx workflow.Context, turn *activities.Turn) bool {
	size := turn.SkillBytes
	if turn.WordedErrors > 0 && workflow.GetVersion(ctx, "size-without-wording", workflow.DefaultVersion, 1) == workflow.DefaultVersion {
		// Histories without the marker counted the wording too.
		size += turn.WordingBytes
	}
	return size > inlineMessageBytes
}
