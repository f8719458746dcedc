package main

import "github.com/durableclause/durableclause/chaos/verdict"

// sabotage replaces a piece of one file of the product.
type sabotage struct {
	name           string
	file, old, new string
	breaks         verdict.Check
	// suite has the flags of a small run with the faults that bring it out.
	suite []string
}

// They are mistakes that a calm cluster would mostly hide.
var sabotages = []sabotage{
	{
		name: "no-retry", breaks: verdict.Answers,
		file: "activities/model.go", old: "NonRetryable: !failure.Passing() ||", new: "NonRetryable: true ||",
		suite: []string{"-runs=6", "-skill=backtrack", "-faults=1", "-longest=3s", "-fault=model 500"},
	},
	{
		name: "stale-attempt", breaks: verdict.Steps,
		file: "activities/attempt.go", old: "const surelyHeld = 3 * HeartbeatEvery", new: "const surelyHeld = time.Hour",
		suite: []string{"-runs=40", "-skill=backtrack", "-faults=3", "-longest=30s", "-fault=worker SIGSTOP"},
	},
	{
		name: "reused-approval", breaks: verdict.Approvals,
		file: "workflows/tool.go", old: "if in.Approved != nil || referral != nil {", new: "if referral != nil {",
		suite: []string{"-runs=30", "-skill=approvals", "-faults=9", "-longest=1s", "-fault=worker SIGKILL"},
	},
	{
		name: "repeated-events", breaks: verdict.Events,
		file: "events.go", old: "case e.Seq == w.seq+1 && !e.Truncated:", new: "case e.Seq > 0 && e.Seq <= w.seq+1 && !e.Truncated:",
		suite: []string{"-runs=9", "-skill=question", "-faults=2", "-longest=4s", "-fault=NATS SIGKILL"},
	},
}
