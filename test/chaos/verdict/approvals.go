package verdict

// checkApprovals requires, for the nth start of a command, approvals of n different requests before it.
func (v Verdict) checkApprovals(e Evidence) {
	approvals := map[string][]Approval{}
	for _, approval := range e.Approvals {
		approvals[approval.Step] = append(approvals[approval.Step], approval)
	}
	starts := map[string]int{}
	for _, call := range e.Calls {
		switch call.Kind {
		case Model, Allowed:
		case Approved:
			requests := map[string]bool{}
			for _, approval := range approvals[call.Step] {
				if approval.At.Before(call.At) {
					requests[approval.Request] = true
				}
			}
			starts[call.Step]++
			if starts[call.Step] > len(requests) {
				v.addViolation(Approvals, "%s had start %d after %d approvals", call.Step, starts[call.Step], len(requests))
			}
		default:
			v.addViolation(Approvals, "%s started, though it is %s", call.Step, call.Kind)
		}
	}
}
