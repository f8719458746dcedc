package dml

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/durableclause/durableclause/engine/effect"
	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/term"
)

// guest is a call of a compactor. It runs as the one item of a fan-out, so its steps are journalled and counted like any branch's.
type guest struct {
	unit     *Compactor
	settings Settings
	then     func(answer, failure string) bool
}

func (s *Session) runCompactor(compactor *Compactor, messages []effect.Message, params map[string]json.RawMessage, then func(answer, failure string) bool) bool {
	settings := Settings{
		Entry: s.settings.Entry, Params: params, Gas: cmp.Or(compactor.Gas, DefaultCompactorGas), MaxTurns: s.settings.MaxTurns,
		Messages: messages, Timeline: []StepSettings{{Context: Context{Model: s.era().Context.Model, Strategy: NoCompaction}}}, binding: &compactor.Binding,
	}
	s.fanOuts++
	// The seed is not drawn, so that compaction leaves the skill's random numbers as they are.
	f := &FanOut{Width: 1, Wanted: 1, parent: s, number: s.fanOuts, items: make([]item, 1), seed: uint64(s.fanOuts), guest: &guest{compactor, settings, then}}
	return s.saveOpenFiles(func() bool {
		s.fan = f
		return s.Suspend()
	})
}

func (g *guest) start(f *FanOut) *Session {
	host := f.parent
	s := Attach(host.Guest(g.unit.Unit.Program, f.seed), g.unit.Unit, g.settings)
	s.outbox = host.outbox
	s.branch = effect.BranchName(host.branch, f.number, 1)
	s.depth = host.depth
	s.model = s.judgingModel()
	s.within = term.Deref(host.within)
	return s
}

func (s *Session) isCompactor() bool { return s.origin != nil && s.origin.guest != nil }

// Allowance returns how much of this gas the session may spend before it must pause.
func (s *Session) Allowance(gas int64) int64 {
	if !s.isCompactor() {
		return gas
	}
	return min(gas, max(s.ownWorkAllowed(), 0)/term.WorkPerGas)
}

// IsSpent reports whether a session that has paused is a compactor's, and has used up its own gas.
func (s *Session) IsSpent() bool { return s.isCompactor() && s.ownWorkAllowed() < 0 }

func (s *Session) ownWorkAllowed() int64 {
	return min(s.settings.Gas, term.Unlimited.Gas)*term.WorkPerGas - (s.item.work - s.OwnWorkLeft())
}

// settle notes how a compactor's session ended.
func (g *guest) settle(s *Session, exception *machine.Uncaught) {
	switch it := s.item; {
	case exception != nil:
	case s.answer != nil:
		it.value = term.String(*s.answer)
	case s.IsSpent():
		it.failure = fmt.Sprintf("it ran out of its %d gas", s.settings.Gas)
	default:
		it.failure = "it gave no answer"
	}
}

func (g *guest) conclude(host *Session, it item, fault *effect.Fault) bool {
	answer, _ := it.value.(term.String)
	switch {
	case it.exception != nil:
		return g.then("", library.Describe(host.Store, it.exception.Ball))
	case fault != nil:
		return g.then("", fault.Message)
	}
	return g.then(string(answer), it.failure)
}
