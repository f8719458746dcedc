package verdict

import (
	"slices"
	"testing"
)

// called is a model call of one step, which ends when it is answered or its worker hangs up.
func called(worker string, from, to float64) Call {
	return Call{Step: "r/ask", Kind: Model, Worker: worker, At: at(from), Ended: at(to)}
}

func failed(worker string, seconds float64) Call {
	call := called(worker, seconds, seconds)
	call.Failed = true
	return call
}

func span(from, to float64) Span { return Span{From: at(from), To: at(to)} }

func killed(worker string, seconds float64) Absence {
	return Absence{Worker: worker, Cause: Killed, Span: span(seconds, seconds)}
}

func drained(worker string, seconds float64) Absence {
	return Absence{Worker: worker, Cause: HandedBack, Span: span(seconds, seconds)}
}

func frozen(worker string, from, to float64) Absence {
	return Absence{Worker: worker, Cause: OutOfReach, Span: span(from, to)}
}

func TestEachRepeatGetsItsCause(t *testing.T) {
	ofOtherStep := failed("a", 0)
	ofOtherStep.Step = "r/other"
	for name, test := range map[string]struct {
		calls       []Call
		absences    []Absence
		storeDelays []Span
		want        []Cause
	}{
		"one call": {
			calls: []Call{called("a", 0, 1)}, absences: []Absence{killed("a", 1)},
		},
		"nothing happened": {
			calls: []Call{called("a", 0, 1), called("a", 2, 3)},
			want:  []Cause{NoCause},
		},
		"the provider failed twice": {
			calls: []Call{failed("a", 0), failed("b", 1), called("a", 2, 3)},
			want:  []Cause{ProviderFault, ProviderFault},
		},
		"one failure allows one repeat": {
			calls: []Call{failed("a", 0), called("a", 1, 2), called("a", 3, 4)},
			want:  []Cause{ProviderFault, NoCause},
		},
		"the repeat itself failed": {
			calls: []Call{called("a", 0, 1), failed("a", 2), called("a", 3, 4)},
			want:  []Cause{NoCause, ProviderFault},
		},
		"the provider failed another step": {
			calls: []Call{ofOtherStep, called("a", 1, 2), called("a", 3, 4)},
			want:  []Cause{NoCause},
		},
		"the blob store was away": {
			calls: []Call{called("a", 0, 1), called("b", 40, 41)}, storeDelays: []Span{span(0, 35)},
			want: []Cause{NoCause},
		},
		"its worker was killed": {
			calls: []Call{called("a", 0, 1), called("b", 31, 32)}, absences: []Absence{killed("a", 1)},
			want: []Cause{Killed},
		},
		"the request arrived just after the kill": {
			calls: []Call{called("a", 1.1, 1.1), called("b", 31, 32)}, absences: []Absence{killed("a", 1)},
			want: []Cause{Killed},
		},
		"one kill allows one repeat": {
			calls: []Call{called("a", 0, 1), called("b", 31, 32), called("b", 33, 34)}, absences: []Absence{killed("a", 1)},
			want: []Cause{Killed, NoCause},
		},
		"another worker was killed": {
			calls: []Call{called("a", 0, 1), called("b", 31, 32)}, absences: []Absence{killed("c", 1), killed("b", 32)},
			want: []Cause{NoCause},
		},
		"its worker was killed after the repeat": {
			calls: []Call{called("a", 0, 5), called("b", 4, 5)}, absences: []Absence{killed("a", 5)},
			want: []Cause{NoCause},
		},
		"its worker was killed long after it had the result": {
			calls: []Call{called("a", 0, 1), called("b", 42, 43)}, absences: []Absence{killed("a", 12)},
			want: []Cause{NoCause},
		},
		"its worker was killed before it could store the result": {
			calls:    []Call{called("a", 0, 1), called("b", 70, 71)},
			absences: []Absence{frozen("a", 15, 29), killed("a", 35)}, storeDelays: []Span{span(0, 10)},
			want: []Cause{Killed},
		},
		"the blob store was away only after the result was due": {
			calls:    []Call{called("a", 0, 1), called("b", 50, 51)},
			absences: []Absence{killed("a", 20)}, storeDelays: []Span{span(12, 19)},
			want: []Cause{NoCause},
		},
		"it outlasted the drain": {
			calls: []Call{called("a", 0, 4), called("b", 4.1, 5)}, absences: []Absence{drained("a", 4)},
			want: []Cause{HandedBack},
		},
		"it ended early in the drain": {
			calls: []Call{called("a", 0, 1.1), called("b", 4.1, 5)}, absences: []Absence{drained("a", 4)},
			want: []Cause{NoCause},
		},
		"its worker was out of reach": {
			calls: []Call{called("a", 0, 2), called("b", 31, 32)}, absences: []Absence{frozen("a", 1, 41)},
			want: []Cause{OutOfReach},
		},
		"its worker was frozen briefly": {
			calls: []Call{called("a", 0, 2), called("b", 31, 32)}, absences: []Absence{frozen("a", 1, 15)},
			want: []Cause{NoCause},
		},
		"its worker had not yet been frozen for the stated time": {
			calls: []Call{called("a", 0, 2), called("b", 8, 9)}, absences: []Absence{frozen("a", 1, 41)},
			want: []Cause{NoCause},
		},
		"another worker was out of reach": {
			calls: []Call{called("a", 0, 2), called("b", 31, 32)}, absences: []Absence{frozen("c", 1, 41)},
			want: []Cause{NoCause},
		},
		"its worker had been out of reach earlier": {
			calls: []Call{called("a", 50, 51), called("a", 52, 53)}, absences: []Absence{frozen("a", 1, 41)},
			want: []Cause{NoCause},
		},
		"a thawed worker sent the call that it had in hand": {
			calls: []Call{called("b", 31, 32), called("a", 41.5, 42)}, absences: []Absence{frozen("a", 1, 41)},
			want: []Cause{OutOfReach},
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := Evidence{Calls: test.calls, Absences: test.absences, StoreDelays: test.storeDelays}
			var got []Cause
			for _, r := range e.repeats() {
				got = append(got, r.cause)
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("the causes are %q, want %q", got, test.want)
			}
			violations := Judge(e)[Repeats]
			if (len(violations) > 0) != slices.Contains(test.want, NoCause) {
				t.Errorf("the violations are %q", violations)
			}
		})
	}
}
