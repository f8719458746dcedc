package api

import (
	"github.com/durableclause/durableclause/event"
)

// State is where a run stands. Its final state is the workflow's result, or the details of its failure or cancellation.
type State struct {
	Status event.Status `json:"status"`
	// Answer is nil until the skill answers, and stays so if it succeeds without answering.
	Answer  *string   `json:"answer"`
	Error   string    `json:"error"`
	Usage   Usage     `json:"usage"`
	Steps   int       `json:"steps"`
	Pending []Request `json:"pending"`
	// Facts are what a run that completed has given to remember/1, each as the text of a term.
	Facts []string `json:"facts,omitempty"`
	// HadFailedTask says that the run completed, though a task in it ended without a result.
	HadFailedTask bool `json:"hadFailedTask,omitempty"`
	// MadeUpAddresses are those in the answer of a batch's row that the run was not free to fetch. Nor is the batch's last step.
	MadeUpAddresses []string `json:"madeUpAddresses,omitempty"`
	// Problems are the tool calls that have failed or been refused, whether or not the run went on.
	Problems Problems `json:"problems,omitempty"`
	// FailedByItself says that the skill failed or threw, and was not stopped by a limit or a budget.
	FailedByItself bool `json:"failedByItself,omitempty"`
	// SpentBudget is set if a budget stopped the run.
	SpentBudget *BudgetError `json:"spentBudget,omitempty"`
	// NoSolution says that the skill failed as a goal does, without an error.
	NoSolution bool   `json:"noSolution,omitempty"`
	Origin     string `json:"origin,omitempty"`
	// Phase is the profile of the latest task that had one, and where that task stood with it.
	Phase string `json:"phase,omitempty"`
	// Deferred is set while a run whose model calls are deferred is open.
	Deferred *DeferredState `json:"deferred,omitempty"`
	// Settled holds the most recent requests that are no longer open.
	Settled []Settlement `json:"settled,omitempty"`
	// Workspace is the run's files now, and Base the root that they started from.
	Workspace Workspace `json:"workspace,omitzero"`
	Base      string    `json:"base,omitempty"`
	// LeftOut is set if the run has ended with changes that are not in the folder that it was submitted with.
	LeftOut *LeftOut `json:"leftOut,omitempty"`
	// Conflicts counts those changes for a completed run, and is 1 if their number is not known.
	Conflicts int `json:"conflicts,omitempty"`
	// Journal is the hash of the newest sealed segment. In a final state that is the whole journal.
	Journal string `json:"journal,omitempty"`
}

// SetLeftOut sets LeftOut, which may be nil, and Conflicts with it.
func (s *State) SetLeftOut(leftOut *LeftOut, isCompleted bool) {
	s.LeftOut = leftOut
	s.Conflicts = 0
	if leftOut != nil && isCompleted {
		s.Conflicts = max(leftOut.Count, 1)
	}
}

// Story says where a run's events are: those up to Sealed in the journal, and the rest here.
type Story struct {
	Journal string        `json:"journal,omitempty"`
	Sealed  int64         `json:"sealed"`
	Events  []event.Event `json:"events,omitempty"`
}
