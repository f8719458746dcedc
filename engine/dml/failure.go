package dml

import (
	"fmt"

	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/show"
)

// maxCallers is how many of the goals that called a failed one are shown.
const maxCallers = 4

// failBecause fails the current goal, and keeps the reason in case the run fails by it.
func (s *Session) failBecause(reason string) bool {
	if s.reasons == nil {
		s.reasons = map[*machine.Site]string{}
	}
	s.reasons[s.Site()] = reason
	s.toolFailure = reason
	return false
}

// ExplainFailure says where the first of these goals is, what its values were and which goals called it. If it called
// a model or a tool, it says why it failed.
func (s *Session) ExplainFailure(goals []machine.Goal) string {
	failed := goals[0]
	written := show.Written(failed.Site)
	text := fmt.Sprintf("at %s, in %s:\n  %s", failed.Place(), failed.Owner, written)
	if filled := show.Goal(failed); filled != written {
		text += "\n  that is: " + filled
	}
	return text + show.Stack(goals[1:min(len(goals), 1+maxCallers)]) + s.because(failed.Site)
}

func (s *Session) because(site *machine.Site) string {
	if reason := s.reasons[site]; reason != "" {
		return "\nbecause " + reason
	}
	return ""
}

// explainItem says why an item's branch has failed.
func (f *FanOut) explainItem(index int, branch *Session) string {
	goals := branch.Failure()
	if len(goals) > 0 && goals[0].Site != f.parent.Site() {
		return fmt.Sprintf("item %d failed %s", index+1, branch.ExplainFailure(goals))
	}
	// The worker is a lambda, or has no clause for the item.
	return fmt.Sprintf("item %d failed:\n  the item is %s%s", index+1, show.Term(f.items[index].input), branch.because(f.parent.Site()))
}
