package api

// A lock keeps a deletion and a retry of one run or batch apart. It is a workflow that never gets
// a task: Temporal lets only one of an id be open, and every client sees it. Its type says who holds it.
const (
	DeleteLockName = "DeleteLock"
	RetryLockName  = "RetryLock"
	// LockPrefix starts a lock's id. The id of the newest history follows, so a lock says nothing of a later run of the same name.
	LockPrefix = "lock:"
)

const (
	// RetryLinkName is the workflow whose memo names the retry of a run.
	RetryLinkName = "RetryLink"
	// RetryLinkMemo is the key under which it has the retry's id.
	RetryLinkMemo = "retry"
)

// RetryLinkID returns the id of the link from the run that ended in this history.
func RetryLinkID(history string) string { return "retry:" + history }
