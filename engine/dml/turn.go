package dml

import (
	"cmp"
	"slices"

	"github.com/durableclause/durableclause/engine/effect"
)

// This file readies a task's conversation for each turn of the model.

const (
	// ownTokens stands for the engine's instructions. Counting their words would make a run depend on the wording.
	ownTokens = 300
	// mostRefusals is how often one turn is shortened for a provider that finds it too long.
	mostRefusals = 12
)

// gauge tells how much of its model's window a task has used.
type gauge struct {
	// window is zero if it is not known.
	window int64
	// overhead is the estimate for tools and instructions, and excess how much more than all estimates the provider last counted.
	overhead, excess int64
	// tryAgainAt is the estimate from which a compaction that failed is tried again.
	tryAgainAt int64
}

func (t *task) estimate() int64 { return t.overhead + t.conversation.Tokens() }

func (t *task) size() int64 { return t.estimate() + t.excess }

// equip gives a new task its model.
func (s *Session) equip(t *task, model *modelScope) {
	t.model = model
	t.heading = t.conversation.Last.Content
	t.isMemory = t.start != nil
	s.followEra(t)
}

// followEra gives a task all that follows from the run's settings, unless it has that already. It reports whether it had not.
func (s *Session) followEra(t *task) bool {
	if t.era == s.era() {
		return false
	}
	t.era, t.gauge = s.era(), gauge{window: s.windowOf(t.model), overhead: ownTokens + int64(len(t.shape()))/effect.BytesPerToken}
	if t.goal == "task" {
		s.equipForRollover(t)
		s.applyProfile(t)
	}
	return true
}

// shorten gives a task a compacted conversation.
func (t *task) shorten(conversation *effect.Conversation) {
	t.excess = t.excess * (t.overhead + conversation.Tokens()) / t.estimate()
	t.conversation = conversation
	t.epoch++
}

// takeTurn compacts the conversation as far as that is due, and asks the model.
func (s *Session) takeTurn(t *task, onReply func(*effect.Reply) bool) bool {
	s.followEra(t)
	triggers := []Trigger{BeforeModelCall}
	if t.turns == 1 {
		triggers = append(triggers, BeforeUserMessage, BeforeTask)
	}
	return s.compactLoop(t, triggers, func() bool {
		return s.makeRoom(t, false, func() bool { return s.ask(t, 0, onReply) })
	})
}

func (s *Session) ask(t *task, refusals int, onReply func(*effect.Reply) bool) bool {
	call := &effect.ModelCall{
		Goal: t.goal, Description: t.description, Turn: t.turns, Choice: t.model.Choice, Instructions: instructions, Tools: t.offered, Shape: t.shape(),
	}
	if t.archive != nil {
		call.Instructions = instructions + "\n" + rolloverInstructions
		call.Tools = slices.Concat(t.offered, contextTools())
	}
	t.followProfile(call)
	call.Conversation = t.conversation
	return s.askOrShorten(call, func(reply *effect.Reply) bool {
		t.isMemory, t.excess = false, min(max(reply.Usage.InputTokens-t.estimate(), 0), MaxWindow)
		return onReply(reply)
	}, func(fault *effect.Fault) bool {
		s.learnWindow(t, fault)
		if s.followEra(t) {
			return s.makeRoom(t, false, func() bool { return s.ask(t, refusals, onReply) })
		}
		if refusals == mostRefusals || t.era.Context.Strategy == NoCompaction {
			panic(s.modelError(fault))
		}
		// The provider may count more than the estimate, or keep part of the window for the reply.
		t.window = narrower(t.window, t.size())
		refused := t.conversation.Tokens()
		return s.makeRoom(t, true, func() bool {
			if t.conversation.Tokens() >= refused {
				panic(s.modelError(fault))
			}
			return s.ask(t, refusals+1, onReply)
		})
	})
}

// learnWindow keeps the size that a provider has named, also for the branch's later tasks.
func (s *Session) learnWindow(t *task, fault *effect.Fault) {
	if fault.Window >= MinWindow && fault.Window <= MaxWindow {
		s.windows[cmp.Or(t.model.Name, t.era.Context.Model)] = fault.Window
		t.window = narrower(t.window, fault.Window)
	}
}
