package verdict

// Counts sum the evidence up.
type Counts struct {
	Runs, Lost, Wrong    int
	ModelCalls, Commands int
	// FailedCalls are those that the model gave an error or cut. The repeated ones are the others, beyond one a step.
	FailedCalls, RepeatedModelCalls, RepeatedCommands int
	// LateCalls came after Temporal had their step's result.
	LateCalls                 int
	Approvals, ApprovedStarts int
	// Events counts the journals' numbered ones.
	Events, Watchers int
}

// Count returns the sums.
func Count(e Evidence) Counts {
	c := Counts{Runs: len(e.Runs), Approvals: len(e.Approvals)}
	records := map[string]Record{}
	for _, run := range e.Runs {
		if run.Lost != "" {
			c.Lost++
		} else if run.Error != "" || run.Answer != run.Want.Answer {
			c.Wrong++
		}
		c.Events, c.Watchers = c.Events+len(run.Story), c.Watchers+len(run.Watchers)
		for _, record := range run.History {
			records[record.Nonce] = record
		}
	}
	isCalled, isRecorded := map[string]bool{}, map[string]Record{}
	for _, call := range e.Calls {
		all, repeated := &c.Commands, &c.RepeatedCommands
		if call.Kind == Model {
			all, repeated = &c.ModelCalls, &c.RepeatedModelCalls
		}
		*all++
		switch {
		case call.Failed:
			c.FailedCalls++
		case isCalled[call.Step]:
			*repeated++
		default:
			isCalled[call.Step] = true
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
	return c
}
