package provider

import (
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/loader"
)

// This file learns from a batch's earlier rows at which turn a task ends. That turn brings the last page, which is
// often the longest, and nobody reads what it writes to the cache.

const (
	// leastChance is that of another turn at which a write still pays. It costs a quarter of the input's price,
	// and saves the next turn about the whole price.
	leastChance = 0.2
	// recentReplies is about how many a chance goes by, so that a pilot is enough to learn an edited skill.
	recentReplies = 16
	mostTurnKinds = 4096
)

// turnKind is what the same turn of the same task has in common in all rows.
type turnKind struct {
	model string
	// tools has the outputs of a skill's tasks, and so tells skills apart.
	tools [sha256.Size]byte
	// prompts counts the user's messages, and replies the model's since the last of those.
	prompts, replies int
}

// goingOn is how often a kind of turn has been followed by another.
type goingOn struct {
	chance float64
	weight int
}

// lastTurns is safe for concurrent use. What it knows only saves money, so it is not stored.
type lastTurns struct {
	mutex sync.Mutex
	kinds *simplelru.LRU[turnKind, goingOn]
}

// turnKindOf returns false for a call that no other row or item makes, or that has no tool to go on with.
func turnKindOf(request Request) (kind turnKind, isRepeated bool) {
	if !request.Caching.Repeats || !request.hasToolsToRun() {
		return kind, false
	}
	kind = turnKind{model: request.Settings.Name, tools: sha256.Sum256(encode(request.Tools))}
	for _, message := range request.Messages {
		switch message.Role {
		case effect.User:
			kind.prompts++
			kind.replies = 0
		case effect.Assistant:
			kind.replies++
		}
	}
	return kind, true
}

// forecast marks a request as its task's last, if such requests nearly always were.
func (t *lastTurns) forecast(request Request) Request {
	kind, isRepeated := turnKindOf(request)
	if !isRepeated {
		return request
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	known := t.known(kind)
	// Live rows soon correct a wrong guess. A wave would pay for it in every row.
	isSure := !request.IsDeferred || known.weight == recentReplies
	if isSure && known.chance < leastChance {
		request.Caching.IsLastTurn = true
	}
	return request
}

func (t *lastTurns) note(request Request, reply *effect.Reply) {
	kind, isRepeated := turnKindOf(request)
	if !isRepeated {
		return
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.count(kind, !callsFinish(reply.Calls))
	// The turn before seemed to be the last, but its outputs were sent back to the model.
	if kind.replies > 0 && callsFinish(lastReply(request.Messages).Calls) {
		kind.replies--
		t.count(kind, true)
	}
}

// known starts from even odds, so that it takes four rows to expect an end.
func (t *lastTurns) known(kind turnKind) goingOn {
	if t.kinds == nil {
		t.kinds, _ = simplelru.NewLRU[turnKind, goingOn](mostTurnKinds, nil) // It refuses only a size below 1.
	}
	if known, isKnown := t.kinds.Get(kind); isKnown {
		return known
	}
	return goingOn{chance: 0.5, weight: 2}
}

func (t *lastTurns) count(kind turnKind, wentOn bool) {
	known := t.known(kind)
	known.weight = min(known.weight+1, recentReplies)
	outcome := 0.0
	if wentOn {
		outcome = 1
	}
	known.chance += (outcome - known.chance) / float64(known.weight)
	t.kinds.Add(kind, known)
}

func callsFinish(calls []effect.Call) bool {
	return slices.ContainsFunc(calls, func(call effect.Call) bool { return call.Name == loader.FinishTool })
}

func lastReply(messages []effect.Message) effect.Message {
	for _, message := range slices.Backward(messages) {
		if message.Role == effect.Assistant {
			return message
		}
	}
	return effect.Message{}
}
