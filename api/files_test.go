package api

import (
	"encoding/json"
	"testing"
)

func TestAnOlderHistoryHasOnlyTheNumberOfConflicts(t *testing.T) {
	for text, want := range map[string]int{`0`: 0, `3`: 3, `{}`: 0, `{"leftOut": {"count": 2}}`: 2} {
		var outcome ReturnOutcome
		var state State
		err := json.Unmarshal([]byte(text), &outcome)
		state.SetLeftOut(outcome.LeftOut, true)
		if err != nil || state.Conflicts != want {
			t.Errorf("%s gives %d conflicts (%v)", text, state.Conflicts, err)
		}
	}
}
