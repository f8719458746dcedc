// Package replay is the one driver of the engine. Workflows, retries, forks, transcripts, recordings and
// tests all feed a journal to a Machine through it, so they agree on what answers a request.
//
// A Machine is deterministic, and workflows use it. A Pool holds a worker's machines within its limit on memory.
package replay
