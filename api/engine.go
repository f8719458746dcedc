package api

import "github.com/durableclause/durableclause/engine/version"

// This file decides which version of the engine a run has. The version is part of its skill, and is stored with that.
// What starts afresh gets the current one. What goes on from earlier work has that of its skill.

// EngineMemo holds the version of a run whose input was written with an older one, or by hand.
const EngineMemo = "engine"

// FirstHistoryMemo is set when a batch that has ended is retried, since Temporal takes the new history for a new workflow.
const FirstHistoryMemo = "firstHistory"

// StartsAfresh is false for a later history, a retry, a fork, and the rows and last step of a batch.
func (in Input) StartsAfresh() bool { return in.Checkpoint == nil && in.Job.Batch == "" }

// WithEngine returns the input with at least this version.
func (in Input) WithEngine(number version.Number) Input {
	in.Skill.Engine = max(in.Skill.Version(), number)
	return in
}

// WithEngine returns the settings with at least this version, for the rows and for the last step.
func (s BatchSettings) WithEngine(number version.Number) BatchSettings {
	s.Run = s.Run.WithEngine(number)
	if s.Then.IsSet() {
		s.Then.Skill.Engine = max(s.Then.Skill.Version(), number)
	}
	return s
}

// WithoutEngine is for comparing inputs: the version is no setting that anyone has chosen.
func (in Input) WithoutEngine() Input {
	in.Skill = in.Skill.WithoutVersion()
	return in
}

// WithoutEngine is that of an Input, for the rows and for the last step.
func (s BatchSettings) WithoutEngine() BatchSettings {
	s.Run = s.Run.WithoutEngine()
	s.Then.Skill = s.Then.Skill.WithoutVersion()
	return s
}
