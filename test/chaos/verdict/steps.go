package verdict

import (
	"slices"
	"time"
)

// checkSteps compares the recorder's log with the histories and the journals. A nonce ties a result to the one call that gave it.
func (v Verdict) checkSteps(e Evidence) {
	issued := map[string]Call{}
	for _, call := range e.Calls {
		issued[call.Nonce] = call
	}
	recorded := map[string]Record{}
	for _, run := range e.Runs {
		var history []string
		for _, record := range run.History {
			history = append(history, record.Nonce)
			call, isKnown := issued[record.Nonce]
			_, isSecond := recorded[call.Step]
			switch {
			case !isKnown || call.Failed:
				v.addViolation(Steps, "%s has the result %s, which no call was given whole", run.ID, record.Nonce)
			case isSecond:
				v.addViolation(Steps, "%s has two results in its history", call.Step)
			default:
				recorded[call.Step] = record
			}
		}
		switch {
		case run.Lost != "":
		case !slices.Equal(slices.Sorted(slices.Values(run.Journal)), slices.Sorted(slices.Values(history))):
			v.addViolation(Steps, "%s has the results %v in its journal, and %v in its history", run.ID, run.Journal, history)
		// Without this, evidence that could not be read would pass.
		case run.Error == "" && len(history) != run.Want.Calls:
			v.addViolation(Steps, "%s has the results of %d calls, not %d", run.ID, len(history), run.Want.Calls)
		}
	}
	spent := map[heldCall]bool{}
	for _, call := range e.Calls {
		if record, ok := recorded[call.Step]; ok && call.At.After(record.Completed) && !wasHeld(call, record, e.Absences, spent) {
			v.addViolation(Steps, "%s was called %s after Temporal had its result", call.Step, call.At.Sub(record.Completed).Round(time.Millisecond))
		}
	}
}

// heldCall is an attempt that a worker had accepted when it was frozen.
type heldCall struct {
	step   string
	freeze Absence
}

// wasHeld reports whether a late call was in flight when its worker froze: nothing can stop one that is frozen on its way out.
// A step that was scheduled after the freeze began cannot have been, and a freeze accounts for one call of a step.
func wasHeld(call Call, record Record, absences []Absence, spent map[heldCall]bool) bool {
	for _, freeze := range absences {
		if freeze.Worker != call.Worker || freeze.Cause != OutOfReach || !freeze.isPastStatedTime() {
			continue
		}
		held := heldCall{step: call.Step, freeze: freeze}
		spansFreeze := record.Scheduled.Before(freeze.From) && record.Completed.After(freeze.From)
		if spansFreeze && call.At.After(freeze.To) && call.At.Sub(freeze.To) < thawTime && !spent[held] {
			spent[held] = true
			return true
		}
	}
	return false
}
