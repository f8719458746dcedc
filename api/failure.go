package api

import (
	"fmt"
)

// The types of the errors of activities. That of a model call may also be the kind of a model_error.
const (
	// LostType says that a blob is missing or damaged. It ends the run.
	LostType = "blob_lost"
	// BlobOutageType says that the blob store does not answer. The SDK makes it of the name of that error's Go type.
	BlobOutageType = "UnavailableError"
	// DivergedType says that the worker cannot follow a run's journal.
	DivergedType = "diverged"
	// HandedBackType says that a stopping worker cut the attempt off.
	HandedBackType = "handed_back"
	// PanicType says that the attempt panicked. It is not retried, since each try might be paid for.
	PanicType = "panic"
	// NoKeyType says that the worker has no provider. The run waits for one that has.
	NoKeyType = "no_key"
	// UnavailableType says that a provider, or any worker, did not answer.
	UnavailableType = "unavailable"
	// ToolErrorType is that of a tool's own error.
	ToolErrorType = "tool"
	// WrongRoleType says that the worker lacks the activity's role. Its one detail is the number of attempts that had failed before.
	WrongRoleType = "wrong_role"
)

// PanicMessage describes the panic of an activity.
func PanicMessage(cause string) string {
	return fmt.Sprintf("the worker panicked, which is a bug; its log has the stack: %.2000s", cause)
}
