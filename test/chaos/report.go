package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/durableclause/durableclause/test/chaos/verdict"
)

// report is the counts and the verdict of one execution of the suite.
type report struct {
	parameters
	verdict.Counts
	verdict verdict.Verdict
	took    time.Duration
	// injected counts the faults by their kind.
	injected   map[string]int
	blobErrors int
}

func (s *suite) report(params parameters, actions []action, took time.Duration) report {
	r := report{
		parameters: params, Counts: verdict.Count(s.evidence), verdict: verdict.Judge(s.evidence), took: took,
		injected: map[string]int{}, blobErrors: s.cluster.Blobs.Failed(),
	}
	for _, m := range actions {
		if m.fault != nil {
			r.injected[m.fault.String()]++
		}
	}
	return r
}

const violationsShown = 10

func (r report) String() string {
	var text strings.Builder
	line := func(name, format string, args ...any) {
		fmt.Fprintf(&text, "%-16s%s\n", name, fmt.Sprintf(format, args...))
	}
	line("seed", "%d", r.seed)
	line("runs", "%d in %s: %d lost, %d wrong", r.Runs, r.took.Round(time.Second), r.Lost, r.Wrong)
	line("faults", "%d: %s", r.faults, listCounts(r.injected))
	line("errors given", "%d by the model, %d by the blob store", r.FailedCalls, r.blobErrors)
	line("calls", "%d to the model, %d commands", r.ModelCalls, r.Commands)
	line("model repeats", "%s", listCounts(r.RepeatedModelCalls))
	line("command repeats", "%s", listCounts(r.RepeatedCommands))
	line("late calls", "%d, made after Temporal had their step's result", r.LateCalls)
	line("approvals", "%d, for %d starts", r.Approvals, r.ApprovedStarts)
	line("events", "%d, seen by %d watchers", r.Events, r.Watchers)
	for _, check := range verdict.Checks {
		violations := r.verdict[check]
		if len(violations) == 0 {
			line("ok", "%s", check)
			continue
		}
		line("FAILED", "%s (%d)", check, len(violations))
		for _, violation := range violations[:min(len(violations), violationsShown)] {
			line("", "- %s", violation)
		}
	}
	return text.String()
}

func listCounts[Name ~string](counts map[Name]int) string {
	if len(counts) == 0 {
		return "none"
	}
	var items []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		items = append(items, fmt.Sprintf("%s ×%d", name, counts[name]))
	}
	return strings.Join(items, ", ")
}
