package servers

import (
	"cmp"

	temporalworker "go.temporal.io/sdk/worker"

	"github.com/durableclause/durableclause/worker"
)

// defaultCachedRuns is more than other workers keep, since the stack's worker is alone. It leaves room beside a batch with 1,000 rows at once.
const defaultCachedRuns = 1500

// garbageHeadroom is a little more than the stack has in use once a long batch has filled its caches.
const garbageHeadroom = 128 << 20

// limitCachedRuns must come before Temporal starts. The SDK has one cache for a process, whose size is
// fixed by the first worker, and the server runs workers of its own.
func limitCachedRuns(options *worker.Options) {
	options.CachedRuns = cmp.Or(options.CachedRuns, new(uint16(defaultCachedRuns)))
	temporalworker.SetStickyWorkflowCacheSize(int(*options.CachedRuns))
}
