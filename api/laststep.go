package api

import (
	"encoding/json"

	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/jsonterm"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/ordered"
)

// PrepareLastStepName is the local activity that takes a PrepareLastStepInput, and returns a RowStart.
const PrepareLastStepName = "PrepareLastStep"

// LastStepRow takes the place of a row's number for the last step, which reports to its batch as a row does.
const LastStepRow = -1

// lastStepName takes the place of a row's number in the id of the last step's run.
const lastStepName = "then"

// LastStep is a skill that a batch runs once its rows have ended, with row/3 for each that has completed.
type LastStep struct {
	Skill engine.Skill `json:"skill"`
	// PreviousAnswer and Remembered are what the last steps of a schedule's earlier firings have left. A firing sets them.
	PreviousAnswer string   `json:"previousAnswer,omitempty"`
	Remembered     []string `json:"remembered,omitempty"`
}

// IsSet reports whether the batch has a last step.
func (s LastStep) IsSet() bool { return s.Skill.Name != "" }

// HasSkillOf reports whether two last steps run the same source, with the same meaning.
func (s LastStep) HasSkillOf(other LastStep) bool { return s.Skill.Equal(other.Skill) }

// LastStepInput returns what the last step's run is given, besides the rows. It has the rows' model, rules, limits and parameters.
func (s BatchSettings) LastStepInput() Input {
	input := s.Run
	input.Skill = s.Then.Skill
	input.Args = nil
	input.Remembered = s.Then.Remembered
	input.MaxFactBytes = 0
	if s.Then.PreviousAnswer != "" {
		input.Params = map[string]json.RawMessage{}
		for _, name := range ordered.Keys(s.Run.Params) {
			input.Params[name] = s.Run.Params[name]
		}
		input.Params[PreviousAnswerParam] = jsonterm.Quote(s.Then.PreviousAnswer)
	}
	return input
}

// LastStepProgress is the part of BatchProgress that is about the last step.
type LastStepProgress struct {
	// Attempt is its latest run. Before the first, its Try is zero.
	Attempt   RowAttempt `json:"attempt,omitzero"`
	IsOpen    bool       `json:"isOpen,omitempty"`
	IsWaiting bool       `json:"isWaiting,omitempty"`
	// Rows counts the completed rows that this run was given. No completed row runs again, so the count tells whether they have changed.
	Rows int `json:"rows,omitempty"`
	// IsOutdated says that a retry of the batch has asked for another run.
	IsOutdated bool `json:"isOutdated,omitempty"`
	// Result is how the latest run ended.
	Result RowResult `json:"result,omitzero"`
	// Spent is what all its runs have paid. It is no part of BatchProgress.Spent.
	Spent Tally `json:"spent,omitzero"`
	// Copy is set in a fork of a batch that had run a last step.
	Copy *LastStepCopy `json:"copy,omitempty"`
}

// LastStepCopy is a run of the last step of a fork's origin. Its checkpoint names its whole journal, which the fork has a copy of.
type LastStepCopy struct {
	Run            string `json:"run"`
	Input          Input  `json:"input"`
	FailedByItself bool   `json:"failedByItself,omitempty"`
}

// PrepareLastStepInput asks what a run of the last step starts with.
type PrepareLastStepInput struct {
	BatchSettings
	Table   string
	Results ResultPage
	Try     int
	// Copy may be nil. Rules say what is done anew of it.
	Copy  *LastStepCopy
	Rules ForkRules
}

// LastStepState is where a batch's last step stands.
type LastStepState struct {
	// Run and Status are empty until it has started, and again while it is due to start anew.
	Run    string       `json:"run,omitempty"`
	Status event.Status `json:"status,omitempty"`
	Error  string       `json:"error,omitempty"`
	// Rows counts those that it was given.
	Rows int `json:"rows,omitempty"`
	// Problems counts its tool calls that failed or were refused.
	Problems int `json:"problems,omitempty"`
	// Usage is what all its runs have paid, and Reused what the latest has taken from an earlier one.
	Usage  Tally `json:"usage"`
	Reused Tally `json:"reused,omitzero"`
}

// TotalUsage returns what the rows and the last step have paid, which is what the batch's budget covers.
func (s BatchState) TotalUsage() Tally { return s.Usage.Plus(s.LastStep.Usage) }

// TotalReused returns what the rows and the last step have reused.
func (s BatchState) TotalReused() Tally { return s.Reused.Plus(s.LastStep.Reused) }
