package api

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/durableclause/durableclause/engine/models"
)

// This file is about runs and batches that were started by hand: in the Temporal UI, or by any client but ours.

const (
	// InputMemo holds a hash of the input, by which a repeated id is known to mean the same run. One started by hand has none.
	InputMemo = "input"
	// DefaultsMemo holds the Defaults of a run that was started by hand.
	DefaultsMemo = "defaults"
	// CheckStartName is the local activity that takes a StartCheck, and returns a StartVerdict.
	CheckStartName = "CheckStart"

	// DuplicateStatus is the StatusAttribute of a history that was refused, since a run or batch has its id.
	DuplicateStatus = "duplicate"
	// DuplicateType is the type of its error.
	DuplicateType = "DuplicateID"
)

// IDTaken says why nothing can be started by hand under an id.
func IDTaken(id string) string {
	return "a run or batch with the id " + id + " exists; give this one another Workflow ID"
}

// SentInput is an Input as it reached a worker. Any JSON decodes to one, so that the run itself can say what is wrong.
type SentInput struct {
	Input
	// Mistake says what is wrong with the JSON. Unless it IsMalformed, that is only a field which this build does not know.
	Mistake     string `json:"-"`
	IsMalformed bool   `json:"-"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *SentInput) UnmarshalJSON(data []byte) error {
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	mistake := strict.Decode(&s.Input)
	if mistake == nil {
		return nil
	}
	*s = SentInput{}
	if err := json.Unmarshal(data, &s.Input); err != nil {
		*s = SentInput{IsMalformed: true}
		mistake = err
	}
	s.Mistake = ExplainJSON("the input", mistake)
	return nil
}

// InputExample follows an error about the form of an input.
const InputExample = `An input looks like {"skill": "agent_main(Name) :- answer(Name).", "args": ["Ada"], "model": {"name": "MODEL"}}, and needs only the skill`

// StartCheck asks whether a run or batch that was started by hand can go on.
type StartCheck struct {
	// Run is nil for a batch, whose rows are in Table.
	Run     *Input `json:"run,omitempty"`
	Mistake string `json:"mistake,omitempty"`
	Table   string `json:"table,omitempty"`
}

// StartVerdict answers a StartCheck.
type StartVerdict struct {
	IsDuplicate bool     `json:"isDuplicate,omitempty"`
	Refusal     string   `json:"refusal,omitempty"`
	Defaults    Defaults `json:"defaults,omitzero"`
}

// Defaults are a worker's settings for a run that was started by hand.
type Defaults struct {
	Model        Model            `json:"model,omitzero"`
	Prices       map[string]Price `json:"prices,omitempty"`
	ExchangeRate float64          `json:"exchangeRate,omitempty"`
	Table        models.Edition   `json:"table,omitempty"`
}

// Complete returns the input that a run started by hand goes by. That may be a copy of another run's, so it starts
// from the beginning, writes to nobody's folder, and is no part of a batch or schedule.
func (d Defaults) Complete(in Input) Input {
	if in.Model.Name == "" {
		in.Model.Name = d.Model.Name
		in.Model.Temperature = cmp.Or(in.Model.Temperature, d.Model.Temperature)
		in.Model.MaxTokens = cmp.Or(in.Model.MaxTokens, d.Model.MaxTokens)
		in.Model.Reasoning = cmp.Or(in.Model.Reasoning, d.Model.Reasoning)
		if len(in.Model.Options) == 0 {
			in.Model.Options = d.Model.Options
		}
	}
	if len(in.Budget.Prices) == 0 && in.Budget.ExchangeRate == 0 {
		in.Budget.Prices = d.Prices
		in.Budget.ExchangeRate = d.ExchangeRate
	}
	in.Context.Table = d.Table
	in.Checkpoint = nil
	in.Workspace.Ticket = ""
	in.Job = in.Job.Standalone()
	in.ChecksAddresses = true
	return in
}
