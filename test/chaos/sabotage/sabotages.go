package main

import "github.com/durableclause/durableclause/test/chaos/verdict"

// sabotage replaces a piece of one file of the product.
type sabotage struct {
	name           string
	file, old, new string
	breaks         verdict.Check
	// suite has the flags of a small run with the faults that bring it out.
	suite []string
}

// They are mistakes that a cluster without faults would mostly hide.
var sabotages = []sabotage{
	{
		name: "no-retry", breaks: verdict.Answers,
		file: "activities/model/turn.go", old: "if failure.Transient() {", new: "if false {",
		suite: []string{"-runs=6", "-skill=backtrack", "-faults=1", "-longest=3s", "-fault=model 500"},
	},
	{
		name: "stale-attempt", breaks: verdict.Steps,
		file: "internal/heartbeat/heartbeat.go", old: "case a.silence() < a.timeout/2:", new: "case true:",
		// With few runs no task waits in Temporal, so the frozen worker's polls get tasks that are newer than its freeze.
		suite: []string{"-runs=24", "-skill=backtrack", "-faults=2", "-fault=worker out of reach"},
	},
	{
		name: "unrenewed-claim", breaks: verdict.Repeats,
		file: "internal/calls/call.go", old: "if !isBehind && !c.attempt.IsOverdue() {", new: "if !isBehind {",
		suite: []string{"-runs=20", "-skill=backtrack", "-faults=1", "-fault=worker cut off from Temporal"},
	},
	{
		name: "reused-approval", breaks: verdict.Approvals,
		file: "workflows/toolcall/toolcall.go", old: "if !in.StartsOnce() {", new: "if in.Referral == nil {",
		suite: []string{"-runs=30", "-skill=approvals", "-faults=6", "-longest=1s", "-fault=worker SIGKILL"},
	},
	{
		name: "repeated-events", breaks: verdict.Events,
		file: "internal/watch/watch.go", old: "case e.Seq == w.seq+1 && !e.Truncated:", new: "case e.Seq > 0 && e.Seq <= w.seq+1 && !e.Truncated:",
		suite: []string{"-runs=9", "-skill=question", "-faults=2", "-longest=4s", "-fault=NATS SIGKILL"},
	},
	{
		name: "impatient-start", breaks: verdict.Exits,
		file: "internal/stack/service/outage.go", old: "if !isOutage(err) ||", new: "if true ||",
		// With this seed the worker is away for 6 s, and Temporal for 19 s.
		suite: []string{"-seed=13", "-runs=12", "-skill=backtrack", "-faults=2", "-longest=20s", "-fault=worker SIGTERM", "-fault=Temporal SIGKILL"},
	},
}
