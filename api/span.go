package api

import (
	"time"

	"github.com/durableclause/durableclause/journal"
)

// SpanKind says what a Span is the time of.
type SpanKind string

// The kinds of span. A SkillTool is one that the skill defines, and any other tool's call is a step.
const (
	RunSpan       SpanKind = "run"
	TaskSpan      SpanKind = "task"
	SkillToolSpan SpanKind = "skill_tool"
	StepSpan      SpanKind = "step"
	RequestSpan   SpanKind = "request"
)

// RunKey is the Key of a run's own span.
const RunKey = ""

// Span is a stretch of a run. That of a task or a skill's tool is stored in a Checkpoint while it is open.
type Span struct {
	Kind SpanKind `json:"kind"`
	// Key is the same on every worker, and no other span of the run has it.
	Key    string `json:"key"`
	Parent string `json:"parent,omitempty"`
	// Name is a task's goal, a tool's name, or a request's kind.
	Name   string    `json:"name,omitempty"`
	Place  string    `json:"place,omitempty"`
	Branch string    `json:"branch,omitempty"`
	Since  time.Time `json:"since"`
	// IdleSince is set while no step lies in it, but one numbered up to AwaitsStep still may.
	IdleSince  time.Time `json:"idleSince,omitzero"`
	AwaitsStep int       `json:"awaitsStep,omitempty"`
	// Input, Output and Error may hold text of users and models.
	Input  string `json:"input,omitempty"`
	Output string `json:"-"`
	Error  string `json:"-"`

	Until time.Time `json:"-"`
	// Outcome is one of a few words, and ErrorType is set if it is an error.
	Outcome   string `json:"-"`
	ErrorType string `json:"-"`
	// Step is a step's number, Entry its result, and Waited how much of its time went to people.
	Step   int           `json:"-"`
	Entry  journal.Entry `json:"-"`
	Waited time.Duration `json:"-"`
	// Usage is a run's.
	Usage Usage `json:"-"`
}
