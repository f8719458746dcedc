package durableclause

import (
	"github.com/durableclause/durableclause/api"
	"github.com/durableclause/durableclause/engine"
	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/event"
	"github.com/durableclause/durableclause/internal/live"
	"github.com/durableclause/durableclause/internal/storage/blob"
)

// These let a program use the client with no other import.
type (
	// Skill is the source of a program: its own file, and those it consults or links.
	Skill = engine.Skill
	// Event is one thing that happened in a run. Package event has its types.
	Event = event.Event
	// Message is one message of a conversation.
	Message = effect.Message
	// Budget bounds what a run spends.
	Budget = api.Budget
	// BudgetError says that a budget is spent.
	BudgetError = api.BudgetError
	// Price is what a million tokens cost.
	Price = api.Price
	// Tally is an amount of model calls, such as the budget of a batch.
	Tally = api.Tally
	// Compactor is a skill that shortens the conversations of another.
	Compactor = engine.Compactor
	// CompactorBinding says when a compactor runs, and what it may use.
	CompactorBinding = engine.Binding
	// Profile changes how tasks are put to some models.
	Profile = engine.Profile
	// ToolDescription is a tool as a worker offers it.
	ToolDescription = api.ToolDescription
	// NATSAccess is how a client proves itself to NATS, and checks the server.
	NATSAccess = live.Access
	// BlobVault holds a BlobStore for each run.
	BlobVault = blob.Vault
	// BlobStore keeps bytes under their hash.
	BlobStore = blob.Store
)
