package api

import (
	"time"

	"github.com/durableclause/durableclause/engine/effect"
)

const (
	// ModelAttempts is how often a turn is tried, which outlasts about an hour and a half of outage.
	ModelAttempts = 120
	// AtOnce is the delay of a retry that need not wait.
	AtOnce = time.Millisecond
)

// ModelTurnInput asks for one turn of a model.
type ModelTurnInput struct {
	Step
	Model Model `json:"model"`
	Turn
	// Run is set if a part of the turn is stored, so that the codec finds it. A payload does not otherwise name its run.
	Run string `json:"run,omitempty"`
	// Affordable is how many tokens of output the budget allows before the reply is cut. Zero is no limit.
	Affordable int64 `json:"affordable,omitempty"`
}

// StoredCall names a ModelTurnInput that is stored for a wave.
type StoredCall struct {
	// Run is for the codec.
	Run     string `json:"run"`
	Request string `json:"deferredRequest"`
}

// Turn is what a model is asked.
type Turn struct {
	// StoredPrefix is the part that the blob store has. New is the rest of the conversation, and Toolset is empty if it is stored.
	StoredPrefix
	New []effect.Message `json:"new,omitempty"`
	Toolset
	// ToolsetRepeats says that an earlier turn had the same, so that storing it is worth a blob.
	ToolsetRepeats bool `json:"kitRecurs,omitempty"`
	// WithoutSystem keeps the conversation's system messages from the model.
	WithoutSystem bool           `json:"withoutSystem,omitempty"`
	MaxTokens     int            `json:"maxTokens,omitempty"`
	Caching       effect.Caching `json:"caching,omitzero"`

	// Choice, DefaultReasoning and Phase are those of the effect.ModelCall, for the workflow.
	Choice           effect.Choice `json:"choice,omitzero"`
	DefaultReasoning string        `json:"usualReasoning,omitempty"`
	Phase            string        `json:"phase,omitempty"`
	// Tokens is about the size of the whole conversation, for the workflow's budget.
	Tokens int64 `json:"tokens,omitempty"`

	// WantsToken is that of the effect.ModelCall.
	WantsToken bool `json:"-"`
	// SkillBytes is the size of New, less the engine's own words, which may change between builds.
	SkillBytes int `json:"-"`
	// WordedErrors counts the errors of tools that New has in the engine's words, and WordingBytes is what those words add.
	WordedErrors int `json:"-"`
	WordingBytes int `json:"-"`
}

// Toolset is the tools that a model is offered, and the instructions that go with them.
type Toolset struct {
	Instructions string        `json:"instructions,omitempty"`
	Tools        []effect.Tool `json:"tools,omitempty"`
}

// StoredPrefix has the hashes of the start of a conversation and of a Toolset in the blob store. Either may be empty.
type StoredPrefix struct {
	StoredMessages string `json:"stored,omitempty"`
	StoredToolset  string `json:"storedKit,omitempty"`
}

// TextBytes returns the size of a message's text, as it counts towards storing the message.
func TextBytes(message effect.Message) int {
	size := len(message.Content) + len(message.Echo)
	for _, call := range message.Calls {
		size += len(call.Arguments)
	}
	return size
}

// ModelOutcome is the model's reply.
type ModelOutcome struct {
	StepOutcome
	Reply *effect.Reply `json:"reply"`
	// StoredPrefix is what need not be sent again of the turn that it answers.
	StoredPrefix

	// Queued or Failed comes in place of all the rest.
	Queued *Queued     `json:"queued,omitempty"`
	Failed *FailedCall `json:"failed,omitempty"`
}

// Queued says that the model was not called, and that the turn is to wait in the model's own task queue.
type Queued struct {
	Queue string `json:"queue"`
	// Attempts is how many of the turn's attempts have failed so far.
	Attempts int `json:"attempts,omitempty"`
}

// FailedCall gave no reply, and may be billed. It goes back to the workflow, which alone knows whether the budget allows another.
type FailedCall struct {
	Fault effect.Fault `json:"fault"`
	Usage effect.Usage `json:"usage"`
	// Attempts is how many the turn has had.
	Attempts int `json:"attempts"`
	// RetryAfter is zero if the turn is not to be tried again.
	RetryAfter time.Duration `json:"retryAfter,omitempty"`
}
