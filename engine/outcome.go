package engine

import (
	"errors"

	"github.com/durableclause/durableclause/engine/library"
	"github.com/durableclause/durableclause/engine/machine"
	"github.com/durableclause/durableclause/engine/show"
	"github.com/durableclause/durableclause/engine/term"
)

// Outcome is how a run ended. It completed if Error is empty.
type Outcome struct {
	// Answer is nil if the skill succeeded without answer/1.
	Answer *string `json:"answer,omitempty"`
	Error  string  `json:"error,omitempty"`
	// Facts are what a run that completed has given to remember/1, oldest first.
	Facts []string `json:"facts,omitempty"`
	// MadeUpAddresses are those in the answer that the run was not free to fetch. The engine's driver finds them.
	MadeUpAddresses []string `json:"madeUpAddresses,omitempty"`
	// HadFailedTask says that the run completed, though a task in it ended without a result.
	HadFailedTask bool `json:"hadFailedTask,omitempty"`
	// OverLimit says that gas, memory or output ran out, and not that the skill failed by itself.
	OverLimit bool `json:"overLimit,omitempty"`
	// NoSolution says that agent_main failed, and threw nothing.
	NoSolution bool `json:"noSolution,omitempty"`
}

func (r *Run) outcome(status machine.Status, err error) *Outcome {
	if uncaught, ok := errors.AsType[*machine.Uncaught](err); ok {
		return &Outcome{Error: withStack(describe(uncaught.Ball), uncaught.Stack)}
	}
	switch {
	case err != nil:
		return &Outcome{Error: withStack(err.Error(), r.lastActive.Stack()), OverLimit: true}
	case status == machine.Failed:
		return &Outcome{Error: r.explainFailure(), NoSolution: true}
	}
	return &Outcome{Answer: r.session.Answer(), Facts: r.session.Facts(), HadFailedTask: len(r.FailedTasks()) > 0}
}

// describe has its own meter, since the run may have no gas left.
func describe(ball term.Term) string {
	description := "unhandled exception, too large to show"
	_ = term.Try(func() {
		description = library.Describe(term.NewStore(term.Limits{Gas: DefaultGas / 10, Memory: DefaultMemory}), ball)
	})
	return description
}

func (r *Run) explainFailure() string {
	goals := r.machine.Failure()
	if site := r.machine.Site(); len(goals) == 0 && site != nil {
		goals = []machine.Goal{{Site: site}}
	}
	if len(goals) == 0 {
		return "the skill failed: no clause of agent_main matches its arguments"
	}
	return "the skill failed " + r.session.ExplainFailure(goals)
}

func withStack(message string, stack []machine.Goal) string { return message + show.Stack(stack) }
