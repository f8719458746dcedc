package workflows

import "go.temporal.io/sdk/workflow"

const (
	// RetryLinkName is the workflow whose memo names the retry of a run.
	RetryLinkName = "RetryLink"
	// RetryLinkMemo is the key under which it has the retry's id.
	RetryLinkMemo = "retry"
)

// RetryLinkID returns the id of the link from the run that ended in this history.
func RetryLinkID(history string) string { return "retry:" + history }

// RetryLink does nothing. It stands in for a run that has ended, and so can no longer note its own retry.
func RetryLink(workflow.Context) error { return nil }
