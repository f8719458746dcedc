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

// compactorCall is one call of a compactor. It runs as the one item of a fan-out, so its steps are journalled and
// counted like any branch's.
type compactorCall struct {
	compactor *Compactor
	settings  Settings
	then      func(answer, failure string) bool
}

func (s *Session) runCompactor(
	compactor *Compactor, messages []effect.Message, params map[string]json.RawMessage,
	then func(answer, failure string) bool,
) bool {
	settings := Settings{
		Entry:    s.settings.Entry,
		Params:   params,
		Gas:      cmp.Or(compactor.Gas, DefaultCompactorGas),
		MaxTurns: s.settings.MaxTurns,
		Messages: messages,
		Timeline: []StepSettings{{Context: Context{Model: s.stepSettings().Context.Model, Strategy: NoCompaction}}},
		binding:  &compactor.Binding,
	}
	s.fanOuts++
	// The seed is not drawn, so that compaction leaves the skill's random numbers as they are.
	f := &FanOut{
		Width:     1,
		Needed:    1,
		parent:    s,
		number:    s.fanOuts,
		items:     make([]item, 1),
		seed:      uint64(s.fanOuts),
		compactor: &compactorCall{compactor: compactor, settings: settings, then: then},
	}
	return s.saveOpenFiles(func() bool {
		s.openFanOut = f
		return s.Suspend()
	})
}

func (c *compactorCall) start(f *FanOut) *Session {
	parent := f.parent
	s := Attach(parent.BranchWithProgram(c.compactor.Unit.Program, f.seed), c.compactor.Unit, c.settings)
	s.outbox = parent.outbox
	s.branch = effect.BranchName(parent.branch, f.number, 1)
	s.depth = parent.depth
	s.model = s.judgingModel()
	s.taskScope = term.Deref(parent.taskScope)
	return s
}

func (s *Session) isCompactor() bool { return s.parentFanOut != nil && s.parentFanOut.compactor != nil }

// CapGas lowers a slice of gas to what a compactor has left of its own limit. For any other session it returns
// gas.
func (s *Session) CapGas(gas int64) int64 {
	if !s.isCompactor() {
		return gas
	}
	return min(gas, max(s.compactorWorkLeft(), 0)/term.WorkPerGas)
}

// IsOutOfGas reports whether a session that has paused is a compactor's, and has used up its own gas.
func (s *Session) IsOutOfGas() bool { return s.isCompactor() && s.compactorWorkLeft() < 0 }

func (s *Session) compactorWorkLeft() int64 {
	return min(s.settings.Gas, term.Unlimited.Gas)*term.WorkPerGas - (s.item.work - s.OwnWorkLeft())
}

// recordEnd notes how a compactor's session ended.
func (c *compactorCall) recordEnd(s *Session, exception *machine.Uncaught) {
	switch it := s.item; {
	case exception != nil:
	case s.answer != nil:
		it.value = term.String(*s.answer)
	case s.IsOutOfGas():
		it.failure = fmt.Sprintf("it ran out of its %d gas", s.settings.Gas)
	default:
		it.failure = "it gave no answer"
	}
}

func (c *compactorCall) resumeParent(parent *Session, it item, fault *effect.Fault) bool {
	answer, _ := it.value.(term.String)
	switch {
	case it.exception != nil:
		return c.then("", library.Describe(parent.Store, it.exception.Ball))
	case fault != nil:
		return c.then("", fault.Message)
	}
	return c.then(string(answer), it.failure)
}
