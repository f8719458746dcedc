// Package workflows holds the Temporal workflows, each in a package of its own: run, batch, schedule, notify and gate.
// Beside them, budget and toolcall have the rules on model calls and on tool calls, and never wait.
//
// Temporal rebuilds a workflow by running its code again against its history,
// so everything here, and the engine below it, must do the same thing every
// time: take the time from workflow.Now, start no goroutine, range over no map,
// and read no file or blob. A change to which activities, timers or search
// attributes a run asks for, or to their order, breaks the runs in flight unless
// it is guarded by workflow.GetVersion.
//
// A workflow calls an activity by its name in package api, and never imports it. Its function has the name
// that it is registered under, since the SDK also finds workflows by the names of their functions.
package workflows
