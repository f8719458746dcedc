package verdict

// Counts sum the evidence up.
type Counts struct {
	Runs, Lost, Wrong    int
	ModelCalls, Commands int
	// FailedCalls are those that the model gave an error or cut.
	FailedCalls int
	// RepeatedModelCalls and RepeatedCommands count the calls beyond one a step.
	RepeatedModelCalls, RepeatedCommands map[Cause]int
	// LateCalls came after Temporal had their step's result.
	LateCalls                 int
	Approvals, ApprovedStarts int
	// Events counts the journals' numbered ones.
	Events, Watchers int
}

// Count returns the sums.
func Count(e Evidence) Counts {
	c := Counts{Runs: len(e.Runs), Approvals: len(e.Approvals), RepeatedModelCalls: map[Cause]int{}, RepeatedCommands: map[Cause]int{}}
	records := map[string]Record{}
	for _, run := range e.Runs {
		if run.Lost != "" {
			c.Lost++
		} else if run.Error != "" || run.Answer != run.Want.Answer {
			c.Wrong++
		}
		c.Events += len(run.JournalEvents)
		c.Watchers += len(run.Watchers)
		for _, record := range run.History {
			records[record.Nonce] = record
		}
	}
	isRecorded := map[string]Record{}
	for _, call := range e.Calls {
		if call.Kind == Model {
			c.ModelCalls++
		} else {
			c.Commands++
		}
		if call.Failed {
			c.FailedCalls++
		}
		if call.Kind == Approved {
			c.ApprovedStarts++
		}
		if earlier, ok := isRecorded[call.Step]; ok && call.At.After(earlier.Completed) {
			c.LateCalls++
		} else if record, ok := records[call.Nonce]; ok {
			isRecorded[call.Step] = record
		}
	}
	for _, r := range e.repeats() {
		if r.Kind == Model {
			c.RepeatedModelCalls[r.cause]++
		} else {
			c.RepeatedCommands[r.cause]++
		}
	}
	return c
}
