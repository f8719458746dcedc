// Package api holds what crosses a process: inputs, states, requests and settings, and the names of workflows,
// activities, signals, queries and error types.
//
// Histories and blobs hold these names and JSON keys, so none may change or go. Workflows use this
// package, so all of it is deterministic, and it imports nothing that does the work.
package api
