package verdict

import (
	"slices"
	"time"
)

// Cause is why a call was made again.
type Cause string

// The causes. All but the last allow a repeat.
const (
	ProviderFault Cause = "provider's fault"
	Killed        Cause = "worker killed"
	HandedBack    Cause = "handed back"
	OutOfReach    Cause = "worker out of reach"
	NoCause       Cause = "no allowed cause"
)

// The times that the product promises. They are not taken from its code, so that a change there shows here.
const (
	// shortestSilence is the least time from a worker's freeze to the loss of its calls: the stated 30 s, less the 15 s
	// that may have passed since its last heartbeat, plus 6 s of grace, less 3 s for a heartbeat that was slow.
	shortestSilence = 18 * time.Second
	// thawTime is how long a worker may take to send a call that it was about to send when it was frozen.
	thawTime = 2 * time.Second
)

// How long a worker may take to store a result. Only until then can it lose the call.
const (
	storingTime = 10 * time.Second
	// storingTimeInDrain is less than the drain, so that a call which ended early in it does not pass as handed back.
	storingTimeInDrain = 2 * time.Second
)

// repeat is a call of a step that has had one before.
type repeat struct {
	Call
	previous Call
	cause    Cause
}

func (v Verdict) checkRepeats(e Evidence) {
	for _, r := range e.repeats() {
		if r.cause == NoCause {
			v.addViolation(Repeats, "%s was called by %s at %s, and again by %s at %s",
				r.Step, r.previous.Worker, clock(r.previous.At), r.Worker, clock(r.At))
		}
	}
}

func clock(t time.Time) string { return t.Format("15:04:05.000") }

// repeats gives each repeat its cause. A call that was lost allows one repeat of its step.
func (e Evidence) repeats() (repeats []repeat) {
	// unspent has the calls of each step that have not yet been the cause of a repeat.
	unspent := map[string][]Call{}
	for _, call := range e.Calls {
		earlier := unspent[call.Step]
		// The call itself may be the lost one, if its worker was frozen on the point of sending it.
		candidates := append(slices.Clone(earlier), call)
		if len(earlier) > 0 {
			lost, cause := e.findLost(candidates, call.At)
			repeats = append(repeats, repeat{Call: call, previous: earlier[len(earlier)-1], cause: cause})
			if cause != NoCause {
				candidates = slices.Delete(candidates, lost, lost+1)
			}
		}
		unspent[call.Step] = candidates
	}
	return repeats
}

// findLost returns the index of a call that was lost before now, and how.
func (e Evidence) findLost(calls []Call, now time.Time) (int, Cause) {
	for i, call := range calls {
		if call.Failed && call.At.Before(now) {
			return i, ProviderFault
		}
		for _, absence := range e.Absences {
			if absence.Worker == call.Worker && e.isLostIn(absence, call, now) {
				return i, absence.Cause
			}
		}
	}
	return 0, NoCause
}

// isLostIn reports whether an absence of the call's own worker had taken the call by now.
func (e Evidence) isLostIn(absence Absence, call Call, now time.Time) bool {
	switch absence.Cause {
	case Killed:
		return call.At.Before(now) && absence.From.Before(now) && e.storedBy(call, storingTime).After(absence.From)
	case HandedBack:
		return call.At.Before(now) && absence.From.Before(now) && e.storedBy(call, storingTimeInDrain).After(absence.From)
	case OutOfReach:
		hadCall := call.At.Before(absence.To.Add(thawTime)) && e.storedBy(call, storingTime).After(absence.From)
		return hadCall && absence.isPastStatedTime() && now.Sub(absence.From) >= shortestSilence
	default:
		return false
	}
}

func (a Absence) isPastStatedTime() bool { return a.To.Sub(a.From) >= shortestSilence }

// storedBy returns when the call's result must have been stored. What keeps its worker from the blob store puts that off.
func (e Evidence) storedBy(call Call, usually time.Duration) time.Time {
	delays := slices.Clone(e.StoreDelays)
	for _, absence := range e.Absences {
		if absence.Worker == call.Worker && absence.Cause == OutOfReach {
			delays = append(delays, absence.Span)
		}
	}
	slices.SortFunc(delays, func(a, b Span) int { return a.From.Compare(b.From) })
	deadline := call.Ended.Add(usually)
	for _, delay := range delays {
		later := delay.To.Add(storingTime)
		if delay.From.Before(deadline) && later.After(deadline) {
			deadline = later
		}
	}
	return deadline
}
